#include "server/commands/bitrate_encoder.h"

#include "base/clock.h"

/* A recording has no lag to fear, so it may run so far ahead of its rate. */
#define CREDIT_US (500 * US_PER_MS)
/* A file's times start at 0, which the drafter would take for never. */
#define EPOCH_US (60 * US_PER_S)

void bitrate_encoder_release(struct bitrate_encoder *encoder)
{
    drafter_free(encoder->drafter);
}

static int step(struct bitrate_encoder *encoder, int64_t time_us, bool is_last, struct error *err)
{
    double bytes_per_s = 125.0 * encoder->bitrate_kbps;
    struct draft_step limits = {
        EPOCH_US + time_us, clock_date_us(time_us), encoder->frames, bytes_per_s, true, is_last};
    struct message message;
    encoder->frames = 0;
    encoder->step_us = time_us;
    uint64_t before = encoder->recording->written_bytes;
    int status = drafter_step(encoder->drafter, &limits, &message, err);
    if (status > 0)
        status = recording_add(encoder->recording, message, err);
    double written = (double)(encoder->recording->written_bytes - before);
    encoder->free_us =
        later_us(encoder->free_us, time_us) + (int64_t)(written / bytes_per_s * US_PER_S);
    return status;
}

static int64_t next_step_us(const struct bitrate_encoder *encoder)
{
    int64_t due_us = drafter_due_us(encoder->drafter, encoder->frames);
    if (due_us == INT64_MAX)
        return due_us;
    int64_t earliest_us = encoder->frames ? encoder->frame_us : encoder->step_us + US_PER_MS;
    return later_us(later_us(due_us - EPOCH_US, earliest_us),
                    encoder->free_us - (encoder->frames ? CREDIT_US : 0));
}

int bitrate_encoder_pass_time(struct bitrate_encoder *encoder, int64_t time_us, struct error *err)
{
    int status = 0;
    while (status == 0 && encoder->drafter && next_step_us(encoder) <= time_us)
        status = step(encoder, next_step_us(encoder), false, err);
    return status;
}

int bitrate_encoder_add_frame(struct bitrate_encoder *encoder, struct view *view, int64_t time_us,
                              struct error *err)
{
    if (!encoder->drafter &&
        !(encoder->drafter = drafter_new((struct draft_options){DRAFT_VP8, .whole = true}, 0)))
        return error_no_memory(err);
    int status = bitrate_encoder_pass_time(encoder, time_us - 1, err);
    if (status == 0)
        status = drafter_take(encoder->drafter, view, err);
    encoder->frames++;
    encoder->frame_us = time_us;
    return status < 0 ? status : bitrate_encoder_pass_time(encoder, time_us, err);
}

int bitrate_encoder_finish(struct bitrate_encoder *encoder, int64_t time_us, struct error *err)
{
    int status = bitrate_encoder_pass_time(encoder, time_us, err);
    return status < 0 || !encoder->drafter ? status : step(encoder, time_us, true, err);
}
