#include "firmware/app/boot.h"

#include "firmware/app/bring_up.h"
#include "firmware/app/capacity.h"
#include "firmware/app/forwarding.h"
#include "firmware/app/heap.h"
#include "firmware/app/host.h"
#include "firmware/app/tasks.h"
#include "firmware/boards/board.h"
#include "firmware/drivers/cryp.h"
#include "firmware/drivers/fatal.h"
#include "firmware/drivers/flash.h"
#include "firmware/drivers/print.h"
#include "firmware/drivers/rng.h"
#include "gateway/ip/ip.h"
#include "protocol/self_test.h"

enum {
    HOLD_MS = 3000,
    HOLD_STEP_MS = 50,
};

static void pause(uint32_t milliseconds)
{
    frl_task_alive(FRL_TASK_SERVICE);
    vTaskDelay(pdMS_TO_TICKS(milliseconds));
}

static bool button_is_held(void)
{
    if (!frl_board_button_is_pressed()) {
        return false;
    }
    frl_print("hold the button for %u s to erase the key and the configuration", HOLD_MS / 1000U);
    for (uint32_t step = 0; step < HOLD_MS / HOLD_STEP_MS; step++) {
        frl_board_set_led(FRL_LED_RED, step % 4 < 2);
        pause(HOLD_STEP_MS);
        if (!frl_board_button_is_pressed()) {
            return false;
        }
    }
    return true;
}

/* The slot in use is erased last. Otherwise a power cut could bring an older configuration back. */
static void erase_slots(frl_slots *slots)
{
    frl_board_set_led(FRL_LED_RED, true);
    const unsigned order[] = {1 - slots->active, slots->active};
    for (size_t i = 0; i < FRL_COUNT(order); i++) {
        frl_slot_flash.erase(NULL, frl_slot_flash.sectors[order[i]]);
        while (frl_slots_busy(slots)) {
            pause(HOLD_STEP_MS);
        }
    }
    frl_slots_open(slots, &frl_slot_flash);
    frl_print(frl_slots_state(slots) == FRL_SLOT_BLANK ? "erased"
                                                       : "error: the flash would not erase");
}

static bool pass_self_test(void)
{
    frl_cryp_start();
    const char *failed = frl_self_test();
    if (!FRL_LIBTOMCRYPT_ECDH) {
        frl_heap_close(); /* the tuned back end allocates only in the self-test */
    }
    if (failed != NULL) {
        frl_print("error: self-test of %s failed", failed);
        return false;
    }
    frl_print("self-test ok");
    return true;
}

static void warn_of_other_slot(const frl_slots *slots)
{
    const frl_slot_state other = slots->states[1 - slots->active];
    if (frl_slots_state(slots) == FRL_SLOT_VALID &&
        (other == FRL_SLOT_DAMAGED || other == FRL_SLOT_NEWER)) {
        frl_print("warning: the %s flash slot %s", slots->active == 0 ? "second" : "first",
                  other == FRL_SLOT_DAMAGED ? "is damaged" : "needs a newer firmware");
    }
}

/* Keeps trying, because the port's chip may only be slow to start or have a loose plug. */
static void start_port(frl_manager *manager, const frl_port_driver *driver)
{
    const char *reported = NULL;
    for (const char *problem; (problem = driver->start()) != NULL; reported = problem) {
        if (problem != reported) {
            frl_print("error: %s", problem);
            frl_board_set_led(FRL_LED_RED, true);
        }
        pause(FRL_ALIVE_MS);
        manager->now = frl_host_now();
        frl_firmware_poll(manager); /* new firmware may be to blame, and its trial must end */
        if (manager->now >= manager->restart_at) {
            frl_restart();
        }
    }
    if (driver->slowdown != NULL && driver->slowdown() > 1) {
        frl_print("warning: a port's bus runs at 1/%u of its speed; shorten its wires",
                  (unsigned)driver->slowdown());
    }
}

static void start_manager(frl_manager *manager)
{
    static frl_event events[FRL_LOGGED_EVENTS];
    frl_manager_init(manager, &frl_board_host, events, FRL_LOGGED_EVENTS, 0);
    frl_manager_log(manager, FRL_EVENT_START, manager->host.version, frl_reset_cause(), 0);
    const char *fault = frl_last_fault();
    if (fault != NULL) {
        frl_manager_log(manager, FRL_EVENT_FAULT, NULL, fault, 0);
    }
}

frl_boot_result frl_boot(frl_manager *manager)
{
    frl_rng_start();
    start_manager(manager);
    frl_slots slots;
    frl_slots_open(&slots, &frl_slot_flash);
    if (button_is_held()) {
        erase_slots(&slots);
        frl_manager_log(manager, FRL_EVENT_ERASED, NULL, NULL, 0);
    }
    if (!pass_self_test()) {
        return FRL_BOOT_FAILED;
    }
    frl_task_alive(FRL_TASK_SERVICE);
    warn_of_other_slot(&slots);
    const char *problem = frl_manager_start(manager, &slots);
    if (problem != NULL) {
        frl_print("error: %s", problem);
        if (frl_slots_state(&slots) >= FRL_SLOT_NEWER) {
            return FRL_BOOT_FAILED;
        }
        frl_bring_up_start();
        return FRL_BOOT_UNCONFIGURED;
    }
    start_port(manager, &frl_plant_port);
    start_port(manager, &frl_network_port);
    frl_ip_start(manager, frl_forwarding_send);

    const uint8_t *address = manager->config.address;
    frl_print("ready %s %02x:%02x:%02x:%02x:%02x:%02x", manager->config.name, address[0],
              address[1], address[2], address[3], address[4], address[5]);
    frl_forwarding_start();
    return FRL_BOOT_RUNNING;
}
