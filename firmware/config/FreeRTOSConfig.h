#ifndef FREERTOS_CONFIG_H
#define FREERTOS_CONFIG_H

#include "firmware/chip/clocks.h"
#include "firmware/chip/fault.h"

#define configCPU_CLOCK_HZ FRL_CPU_HZ
#define configTICK_RATE_HZ 1000
#define configTICK_TYPE_WIDTH_IN_BITS TICK_TYPE_WIDTH_32_BITS
#define configUSE_PREEMPTION 1
#define configUSE_TIME_SLICING 0
#define configMAX_PRIORITIES 4
#define configMAX_TASK_NAME_LEN 12
#define configMINIMAL_STACK_SIZE 64
#define configMAX_SYSCALL_INTERRUPT_PRIORITY (5 << 4)

#define configUSE_IDLE_HOOK 1
#define configUSE_TICK_HOOK 1
#define configCHECK_FOR_STACK_OVERFLOW 0 /* the MPU guards the stacks */
#define configASSERT(condition) ((condition) ? (void)0 : frl_fatal("kernel assertion failed"))

#define configSUPPORT_STATIC_ALLOCATION 1
#define configSUPPORT_DYNAMIC_ALLOCATION 0

#define INCLUDE_vTaskDelay 1
#define INCLUDE_xTaskAbortDelay 1
#define INCLUDE_vTaskSuspend 1
#define INCLUDE_uxTaskGetStackHighWaterMark 1
#define INCLUDE_xTaskGetIdleTaskHandle 1

#endif
