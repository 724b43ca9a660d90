#include "tests/simulation/traffic.h"

#include <stdlib.h>

#include "tests/c/check.h"

/* Freshness is judged as a frame arrives, and it then takes its turn at the plant port. */
#define PORT_TIME (2 * FRL_MILLISECOND)

static journey *add_journey(traffic *plant)
{
    if (plant->count == plant->capacity) {
        plant->capacity = 2 * plant->capacity + 1024;
        journey *grown = realloc(plant->journeys, plant->capacity * sizeof *grown);
        if (!grown) {
            abort();
        }
        plant->journeys = grown;
    }
    return &plant->journeys[plant->count++];
}

size_t traffic_send(traffic *plant, network *net, uint64_t *seed, size_t from, size_t to)
{
    static const uint16_t frame_ids[] = {CYCLIC, CYCLIC, ALARM, DCP};
    const bool multicast = next_random(seed) % 8 == 0;
    const size_t largest = next_random(seed) % 8 == 0 ? FRL_FRAME_MAX_UNTAGGED : 128;
    frame_plan plan = {.from = (uint16_t)(from + 1), .number = (uint32_t)plant->count};
    plan.to = multicast ? EVERYONE : (uint16_t)(to + 1);
    plan.frame_id = frame_ids[next_random(seed) % FRL_COUNT(frame_ids)];
    plan.tagged = next_random(seed) % 2;
    plan.size = next_random(seed) % 2 ? largest : 24 + next_random(seed) % (largest - 24);
    const uint32_t spokes = AT(net->options.nodes) - 2;
    *add_journey(plant) = (journey){plan, net->now, multicast && from == 0 ? spokes : AT(to), 0};
    send_frame(net, from, plan);
    return plan.number;
}

static void check_delivery(traffic *plant, const network *net, size_t index, const packet *frame)
{
    const size_t number = plan_of(frame).number;
    assert_true(number < plant->count);
    journey *j = &plant->journeys[number];
    assert_frame(frame, j->plan);
    assert_false(j->delivered_at & AT(index));
    /* The hub sends to every spoke while it does not know where a station is. */
    assert_true((j->plan.from == 1) == (index != 0));
    assert_true(frame->time - j->sent_at <=
                net->options.max_delay_ms * FRL_MILLISECOND + PORT_TIME);
    j->delivered_at |= AT(index);
    plant->delivered++;
}

void traffic_collect(traffic *plant, network *net)
{
    for (size_t index = 0; index < net->options.nodes; index++) {
        packets *delivered = &net->nodes[index].delivered;
        for (size_t i = 0; i < delivered->count; i++) {
            check_delivery(plant, net, index, &delivered->items[i]);
        }
        packets_clear(delivered);
    }
}

bool traffic_arrived(const traffic *plant, size_t number)
{
    const journey *j = &plant->journeys[number];
    return (j->delivered_at & j->due_at) == j->due_at;
}
