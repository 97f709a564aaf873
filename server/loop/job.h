/* One request to the loop, and its answer. */
#pragma once

#include <jansson.h>

#include "server/loop/caller.h"
#include "server/loop/picture_file.h"
#include "server/loop/wait.h"
#include "server/settings/view_params.h"

#define MJPEG_BOUNDARY "tilecast-picture"

enum job_kind {
    JOB_SNAPSHOT,
    JOB_SEGMENTS,
    JOB_HISTOGRAM,
    JOB_CHANGES,
    JOB_DIFF,
    JOB_DIFF_PICTURE,
    JOB_STREAM,
    JOB_MJPEG,
    JOB_SCREEN,
    JOB_REPLAY,
};

/* Of the picture that an answer is about. */
struct picture_facts {
    char tag[32];       /* in quotes; another one whenever the view's pixels change */
    uint64_t seq;       /* of the surface; 0 if the answer is not about one picture */
    int64_t time_us;    /* when the surface last changed */
    struct rect source; /* on the screen */
};

/* How far the loop has come with a job. */
struct job_progress {
    struct job *next;
    int step;
    int64_t submitted_us, checked_us;
    struct target *target;
    struct shared_view *view;
    struct wait wait;

    bool delegated;          /* to a worker, which owns the answer and the baseline */
    atomic_bool worker_done; /* until this is set */
    struct pixels baseline;
    size_t claimed_bytes;
};

struct job {
    /* What is asked. Each kind reads the fields that concern it. */
    enum job_kind kind;
    struct caller caller;
    struct view_params view;
    struct wait_terms wait;
    enum file_format format;
    int quality;
    uint64_t since;
    struct segment_limits segment_limits;
    const struct bytes *baseline_png;
    int threshold;
    enum diff_mode diff_mode;
    bool gzip, wants_stats;
    double seconds;

    /* The answer. -ETIME: the wait timed out, and was to fail then. -EBUSY: past a limit. */
    int status;
    struct error error;
    enum wait_outcome outcome;
    struct picture_facts facts;
    struct picture_file *file; /* it, or one of the next three */
    json_t *json;
    struct subscriber *subscriber;
    struct clip *clip;

    bool seated; /* it counts against --max-clients */
    struct job_progress progress;
};
