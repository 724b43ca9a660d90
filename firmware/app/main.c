#include "firmware/app/console.h"
#include "firmware/app/service.h"
#include "firmware/app/tasks.h"

int main(void)
{
    frl_console_start();
    frl_service_start();
    vTaskStartScheduler();
    return 1;
}
