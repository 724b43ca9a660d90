#include "gateway/linux/control/host.h"

#include "gateway/ip/ip.h"
#include "gateway/linux/log.h"
#include "gateway/version.h"

#include <arch/cc.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    frl_engine_call *call;
    void *argument;
    bool count_losses;
} engine_call;

static bool run_engine_call(forwarder *f, void *context, frl_time now)
{
    const engine_call *plan = context;
    for (size_t i = 0; plan->count_losses && i < RINGS; i++) {
        ring_count_losses(&f->rings[i], f->gateway);
    }
    plan->call(f->gateway, now, plan->argument);
    return true;
}

static void call_engine(void *context, frl_engine_call *call, void *argument)
{
    host *h = context;
    forwarder_ask(h->forwarder, run_engine_call, &(engine_call){call, argument, h->count_losses});
    h->count_losses = false;
}

static const char *check_mtus(host *h, const frl_config *config)
{
    const interface *plant = &h->ports[FRL_PLANT];
    const interface *network = &h->ports[FRL_NETWORK];
    if (plant->mtu < FRL_MTU_MAX) {
        (void)snprintf(
            h->refusal, sizeof h->refusal,
            "%s has an MTU of %u, too small for the plant's frames; run `ip link set %s mtu %d`",
            plant->name, plant->mtu, plant->name, FRL_MTU_MAX);
        return h->refusal;
    }
    if (network->mtu < config->mtu) {
        (void)snprintf(h->refusal, sizeof h->refusal,
                       "%s has an MTU of %u, below the configuration's %u; raise it before "
                       "starting, or set `mtu = %u`",
                       network->name, network->mtu, config->mtu, network->mtu);
        return h->refusal;
    }
    return NULL;
}

static const char *load(void *context, const frl_setup *setup, const frl_slots *slots)
{
    host *h = context;
    const char *refusal = check_mtus(h, &setup->config);
    if (refusal) {
        return refusal;
    }
    const bool afresh = h->manager.generation == 0;
    const frl_error error = instance_configure(&h->instance, h->forwarder, setup, slots, afresh);
    return error ? frl_error_text(error) : NULL;
}

static frl_link_state link_of(void *context, frl_port port)
{
    const host *h = context;
    const port_link link = atomic_load(&h->forwarder->links[port]);
    const uint16_t needed = port == FRL_PLANT ? FRL_MTU_MAX : h->manager.config.mtu;
    return (frl_link_state){.up = link.running,
                            .half_duplex = link.half_duplex,
                            .small_mtu = link.mtu < needed ? link.mtu : 0,
                            .mbit = link.mbit};
}

/* The port monitor logs the links, with the names of their interfaces. */
static bool print(void *context, const frl_event *event)
{
    (void)context;
    char text[FRL_EVENT_TEXT_MAX];
    frl_event_text(event, text);
    if (event->kind != FRL_EVENT_LINK_UP && event->kind != FRL_EVENT_LINK_DOWN) {
        log_event("%s%s", frl_event_prefix(event), text);
    }
    return true;
}

static void send_frame(void *context, frl_span frame)
{
    const host *h = context;
    sender_send_own(&h->forwarder->senders[FRL_NETWORK], frame);
}

static void restart(void *context);

static void start_manager(host *h, const char *cause)
{
    const frl_host services = {
        .kind = "linux",
        .version = FRL_VERSION,
        .journal = &h->journal.flash,
        .lacks_real_time = !h->forwarder->real_time,
        .lacks_locked_memory = !h->forwarder->memory_locked,
        .context = h,
        .random = instance_random,
        .call_engine = call_engine,
        .load = load,
        .restart = restart,
        .link = link_of,
        .print = print,
    };
    frl_manager_init(&h->manager, &services, h->events, LOGGED_EVENTS, clock_now());
    host_tell_time(h);
    frl_manager_log(&h->manager, FRL_EVENT_START, FRL_VERSION, cause, 0);
    frl_ip_start(&h->manager, send_frame);
}

/* The process has no privilege left to start anew with, so it keeps its ports and forgets the rest.
 */
static void restart(void *context)
{
    host *h = context;
    frl_slots slots = h->manager.slots;
    frl_slots_abandon(&slots);
    start_manager(h, "a request to restart");
    const char *problem = frl_manager_start(&h->manager, &slots);
    if (problem) {
        _exit(log_failure("cannot restart: %s", problem));
    }
}

void host_tell_time(host *h)
{
    h->manager.now = clock_now();
    frl_calendar_set(&h->manager, FRL_TIME_OF_HOST, clock_of_day(), "this machine's clock");
}

void host_start(host *h)
{
    start_manager(h, "the launch of its daemon");
}

void frl_ip_assertion_failed(void)
{
    _exit(log_failure("lwIP assertion failed"));
}
