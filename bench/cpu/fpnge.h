/* fpnge, if FPNGE named its folder, as a peer that is given its best input: packed RGB. */
#pragma once

#include "bench/cpu/sections.h"

struct fpnge_peer {
    const struct album *album;
    int level;
    uint8_t *rgb, *out;
    size_t bytes; /* of all the pictures */
};

/* False if it was not linked in. */
bool fpnge_peer_open(struct fpnge_peer *peer, const struct album *album, int level);
void fpnge_peer_code(void *context, int item);
void fpnge_peer_close(struct fpnge_peer *peer);
