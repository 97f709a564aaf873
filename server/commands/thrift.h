/* Records a view within a bitrate, as if over a link of that rate. */
#pragma once

#include "server/commands/recording.h"
#include "server/drafts/drafter.h"

/* Start it as {.recording = recording, .bitrate_kbps = rate}. */
struct thrift {
    struct recording *recording;
    int bitrate_kbps;
    struct drafter *drafter;
    int frames; /* that wait for the link */
    int64_t free_us, frame_us, step_us;
};

void thrift_release(struct thrift *thrift);

/* Records what the link has had time for until then. */
int thrift_pass_time(struct thrift *thrift, int64_t time_us, struct error *err);
int thrift_add_frame(struct thrift *thrift, struct view *view, int64_t time_us, struct error *err);
/* Makes the last picture exact. */
int thrift_finish(struct thrift *thrift, int64_t time_us, struct error *err);
