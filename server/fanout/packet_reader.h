/* Turns a series of packets into the bytes of one reply, with gzip's header and trailer. */
#pragma once

#include "server/fanout/packet.h"

struct packet_reader {
    enum form form;
    bool finished; /* no packet follows what is left */
    const uint8_t *at;
    size_t left;
    struct packet *packet;
    struct gzip_sum sum;
    uint8_t trailer[GZIP_TRAILER_BYTES];
};

void packet_reader_start(struct packet_reader *reader, enum form form);
void packet_reader_release(struct packet_reader *reader);

/* Call one of these two once nothing is left. The first takes the reference. */
void packet_reader_load(struct packet_reader *reader, struct packet *packet);
void packet_reader_finish(struct packet_reader *reader);

/* Gives less than `capacity` only when nothing is left. */
size_t packet_reader_read(struct packet_reader *reader, uint8_t *buffer, size_t capacity);
