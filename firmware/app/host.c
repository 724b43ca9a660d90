#include "firmware/app/host.h"

#include "firmware/app/capacity.h"
#include "firmware/app/forwarding.h"
#include "firmware/app/tasks.h"
#include "firmware/boards/board.h"
#include "firmware/chip/memory.h"
#include "firmware/drivers/fatal.h"
#include "firmware/drivers/flash.h"
#include "firmware/drivers/print.h"
#include "firmware/drivers/rng.h"
#include "gateway/gateway.h"
#include "gateway/version.h"

#include <arch/cc.h>

static size_t arena_used;
static char version[FRL_VERSION_TEXT_SIZE];

typedef struct {
    const frl_setup *setup;
    const frl_slots *slots;
    frl_error error;
} loading;

static bool random_bytes(void *context, uint8_t *out, size_t size)
{
    (void)context;
    return frl_rng_read(out, size);
}

static void call_engine(void *context, frl_engine_call *call, void *argument)
{
    (void)context;
    frl_forwarding_call(call, argument);
}

static void load_in_place(frl_gateway *gateway, frl_time now, void *argument)
{
    loading *load = argument;
    const frl_platform platform = {
        .random = random_bytes,
        .urgent_queue_size = FRL_URGENT_QUEUE_SIZE,
        .bulk_queue_size = FRL_NETWORK_BULK_QUEUE_SIZE,
        .plant_bulk_queue_size = FRL_PLANT_BULK_QUEUE_SIZE,
        .reassemblies = FRL_REASSEMBLIES,
        .stations = FRL_LEARNED_STATIONS,
        .previous = gateway,
        .revoked = load->setup->revoked,
        .checked = true,
    };
    load->error = frl_gateway_init(&gateway, frl_arena, FRL_ARENA_SIZE, &load->setup->config,
                                   load->setup->private_key, &platform);
    if (load->error == FRL_OK) {
        frl_notes_recall(load->setup, load->slots, gateway, now);
        arena_used = frl_gateway_memory_used(gateway);
        frl_forwarding_use(gateway);
    }
}

static const char *load(void *context, const frl_setup *setup, const frl_slots *slots)
{
    (void)context;
    loading load = {.setup = setup, .slots = slots};
    frl_forwarding_call_between_frames(load_in_place, &load);
    return load.error == FRL_OK ? NULL : frl_error_text(load.error);
}

static void restart(void *context)
{
    (void)context;
    frl_restart();
}

static frl_link_state link(void *context, frl_port port)
{
    (void)context;
    const frl_port_link state = frl_forwarding_link(port);
    const frl_port_driver *driver = port == FRL_PLANT ? &frl_plant_port : &frl_network_port;
    return (frl_link_state){
        .slow_bus = driver->slowdown != NULL && driver->slowdown() > 1,
        .up = state != FRL_LINK_DOWN,
        .half_duplex = state == FRL_LINK_10_HALF || state == FRL_LINK_100_HALF,
        .duplex_assumed = state == FRL_LINK_100_ASSUMED_FULL,
        .mbit = state >= FRL_LINK_100_HALF ? 100 : 10,
    };
}

static bool print(void *context, const frl_event *event)
{
    (void)context;
    char text[FRL_EVENT_TEXT_MAX];
    frl_event_text(event, text);
    return frl_print("%s%s", frl_event_prefix(event), text);
}

const frl_host frl_board_host = {
    .kind = "stm32",
    .version = version,
    .boot = &frl_boot_areas,
    .journal = &frl_journal_sectors,
    .random = random_bytes,
    .call_engine = call_engine,
    .load = load,
    .restart = restart,
    .link = link,
    .print = print,
};

void frl_host_read_version(void)
{
    /* Only a debugger, or the emulator, starts the code without its header. */
    if (!frl_image_version(frl_boot_areas.running.sectors[0], version)) {
        memcpy(version, FRL_VERSION, sizeof FRL_VERSION);
    }
}

frl_time frl_host_now(void)
{
    static frl_time milliseconds;
    milliseconds += (TickType_t)(xTaskGetTickCount() - (TickType_t)milliseconds);
    return milliseconds * FRL_MILLISECOND;
}

size_t frl_arena_used(void)
{
    return arena_used;
}

void frl_ip_assertion_failed(void)
{
    frl_fatal("lwIP assertion failed");
}
