#include "server/commands/playhead.h"

#include "base/clock.h"

/* A longer gap, like a step back, is a seam between two recordings and takes no time. */
#define LONGEST_GAP_US (US_PER_S * 24 * 3600)

int64_t playhead_follow(struct playhead *playhead, const struct decoded *message)
{
    int64_t gap_us = message->time_us - playhead->last_time_us;
    if (!playhead->started || gap_us < 0 || gap_us > LONGEST_GAP_US)
        gap_us = 0;
    if (message->kind == DECODED_MARK)
        return playhead->elapsed_us + gap_us;
    playhead->started |= message->kind == DECODED_PICTURE;
    playhead->last_time_us = message->time_us;
    return playhead->elapsed_us += gap_us;
}
