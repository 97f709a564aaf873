/* Turns a series of packets into the bytes of one reply, with gzip's header and trailer. */
#pragma once

#include "server/loop/packet.h"

struct outflow {
    enum form form;
    bool finished; /* no packet follows what is left */
    const uint8_t *at;
    size_t left;
    struct packet *packet;
    struct gzip_sum sum;
    uint8_t trailer[GZIP_TRAILER_BYTES];
};

void outflow_start(struct outflow *flow, enum form form);
void outflow_release(struct outflow *flow);

/* Call one of these two once nothing is left. The first takes the reference. */
void outflow_load(struct outflow *flow, struct packet *packet);
void outflow_finish(struct outflow *flow);

/* Gives less than `capacity` only when nothing is left. */
size_t outflow_read(struct outflow *flow, uint8_t *buffer, size_t capacity);
