/* Records a view within a bitrate, as if over a link of that rate. */
#pragma once

#include "server/drafts/drafter.h"
#include "server/formats/recording_writer.h"

/* Start it as {.recording = recording, .bitrate_kbps = rate}. */
struct bitrate_encoder {
    struct recording_writer *recording;
    int bitrate_kbps;
    struct drafter *drafter;
    int frames; /* that wait for the link */
    int64_t free_us, frame_us, step_us;
};

void bitrate_encoder_release(struct bitrate_encoder *encoder);

/* Records what the link has had time for until then. */
int bitrate_encoder_pass_time(struct bitrate_encoder *encoder, int64_t time_us, struct error *err);
int bitrate_encoder_add_frame(struct bitrate_encoder *encoder, struct view *view, int64_t time_us,
                              struct error *err);
/* Makes the last picture exact. */
int bitrate_encoder_finish(struct bitrate_encoder *encoder, int64_t time_us, struct error *err);
