#include "firmware/app/console.h"
#include "firmware/app/host.h"
#include "firmware/app/service.h"
#include "firmware/app/tasks.h"
#include "firmware/boards/board.h"
#include "firmware/chip/clocks.h"
#include "firmware/drivers/uart.h"

int main(void)
{
    frl_board_set_up_pins();
    frl_uart_start(
        frl_board_console()); /* before the clocks, so that their failure can be reported */
    frl_clocks_start();
    frl_host_read_version();
    frl_console_start();
    frl_service_start();
    vTaskStartScheduler();
    return 1;
}
