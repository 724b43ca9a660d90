/* Plant frames between the stations of a network, and what may become of them. The station behind
 * node n has the number n + 1. */
#ifndef TRAFFIC_H
#define TRAFFIC_H

#include "tests/c/frames.h"

typedef struct {
    frame_plan plan;
    frl_time sent_at;
    uint32_t due_at;       /* a set of nodes, as AT() gives them */
    uint32_t delivered_at; /* likewise */
} journey;

typedef struct {
    journey *journeys; /* by the frame's number */
    size_t count;
    size_t capacity;
    uint64_t delivered;
} traffic;

/* Sends a frame of a random kind and size, and returns its number. */
size_t traffic_send(traffic *plant, network *net, uint64_t *seed, size_t from, size_t to);

/* Takes what has come out of the plant ports. Fails the test for a frame that is altered, doubled,
 * older than max_delay or at the wrong node. */
void traffic_collect(traffic *plant, network *net);

bool traffic_arrived(const traffic *plant, size_t number);

#endif
