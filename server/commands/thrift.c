#include "server/commands/thrift.h"

#include "base/clock.h"

/* A recording has no lag to fear, so it may run so far ahead of its rate. */
#define CREDIT_US (500 * US_PER_MS)
/* A file's times start at 0, which the drafter would take for never. */
#define EPOCH_US (60 * US_PER_S)

void thrift_release(struct thrift *thrift)
{
    drafter_free(thrift->drafter);
}

static int step(struct thrift *thrift, int64_t time_us, bool is_last, struct error *err)
{
    double bytes_per_s = 125.0 * thrift->bitrate_kbps;
    struct draft_step terms = {
        EPOCH_US + time_us, clock_date_us(time_us), thrift->frames, bytes_per_s, true, is_last};
    struct message message;
    thrift->frames = 0;
    thrift->step_us = time_us;
    uint64_t before = thrift->recording->written_bytes;
    int status = drafter_step(thrift->drafter, &terms, &message, err);
    if (status > 0)
        status = recording_add(thrift->recording, message, err);
    double written = (double)(thrift->recording->written_bytes - before);
    thrift->free_us =
        later_us(thrift->free_us, time_us) + (int64_t)(written / bytes_per_s * US_PER_S);
    return status;
}

static int64_t next_step_us(const struct thrift *thrift)
{
    int64_t due_us = drafter_due_us(thrift->drafter, thrift->frames);
    if (due_us == INT64_MAX)
        return due_us;
    int64_t earliest_us = thrift->frames ? thrift->frame_us : thrift->step_us + US_PER_MS;
    return later_us(later_us(due_us - EPOCH_US, earliest_us),
                    thrift->free_us - (thrift->frames ? CREDIT_US : 0));
}

int thrift_pass_time(struct thrift *thrift, int64_t time_us, struct error *err)
{
    int status = 0;
    while (status == 0 && thrift->drafter && next_step_us(thrift) <= time_us)
        status = step(thrift, next_step_us(thrift), false, err);
    return status;
}

int thrift_add_frame(struct thrift *thrift, struct view *view, int64_t time_us, struct error *err)
{
    if (!thrift->drafter &&
        !(thrift->drafter = drafter_new((struct draft_options){DRAFT_VP8, .whole = true}, 0)))
        return error_no_memory(err);
    int status = thrift_pass_time(thrift, time_us - 1, err);
    if (status == 0)
        status = drafter_take(thrift->drafter, view, err);
    thrift->frames++;
    thrift->frame_us = time_us;
    return status < 0 ? status : thrift_pass_time(thrift, time_us, err);
}

int thrift_finish(struct thrift *thrift, int64_t time_us, struct error *err)
{
    int status = thrift_pass_time(thrift, time_us, err);
    return status < 0 || !thrift->drafter ? status : step(thrift, time_us, true, err);
}
