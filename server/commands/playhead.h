/* Turns the times of a recording's messages into time since its first picture. */
#pragma once

#include "codec/decoder.h"

/* A zeroed struct stands at the start. */
struct playhead {
    bool started;
    int64_t last_time_us, elapsed_us;
};

/* Returns how far into the recording the message lies. Only a mark leaves the playhead still. */
int64_t playhead_follow(struct playhead *playhead, const struct decoded *message);
