#include "server/commands/playhead.h"

int64_t playhead_follow(struct playhead *playhead, const struct decoded *message)
{
    if (message->kind == DECODED_LOSS)
        return playhead->elapsed_us;
    int64_t gap_us =
        playhead->started ? format_time_between(playhead->last_time_us, message->time_us) : 0;
    if (message->kind == DECODED_MARK)
        return playhead->elapsed_us + gap_us;
    playhead->started |= message->kind == DECODED_PICTURE;
    playhead->last_time_us = message->time_us;
    return playhead->elapsed_us += gap_us;
}
