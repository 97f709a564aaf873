/* A job that is answered from one view, perhaps after a wait. The end of the wait and the
 * answer are one step, so the picture that is sent is the picture that ended the wait. */
#pragma once

#include "server/jobs/jobs.h"
#include "server/scene/wait.h"

/* The first member of each kind's own struct. */
struct view_job {
    struct job job;
    const struct view_job_ops *kind;
    /* Its kind sets these. */
    bool needs_worker, makes_file;
    bool matches_each_turn; /* and not only of each version */
    bool
        is_met_without_window; /* the wait ends with the view's window: `answer` then has no view */

    struct shared_view *view;
    struct wait wait;
    uint64_t matched_version; /* of the view, when `matches` was last asked */
    int64_t rematch_us;       /* `matches` may set it, to be asked then even of the same version */
    int64_t next_search_us;   /* for a window of the view's title */
};

/* Each gets the job with its view refreshed, and returns like a step. */
struct view_job_ops {
    /* Ahead of the wait, or NULL. It may delegate. */
    int (*prepare)(struct view_job *view_job, struct error *err);
    /* For `until_match`: returns 1 if the view matches, else 0. It is asked of each version. */
    int (*matches)(struct view_job *view_job, struct error *err);
    /* With `matches`: adds what differs to the message of a timeout, and returns an error;
     * or 0, to be asked again. */
    int (*explain_mismatch)(struct view_job *view_job, struct error *err);
    /* A worker may still be writing the file. If it returns 0, the wait is checked anew. */
    int (*answer)(struct view_job *view_job, struct error *err);
    /* As those of a job_kind. */
    void (*drop_engine)(struct view_job *view_job);
    void (*release)(struct view_job *view_job);
};

/* A struct of that size, whose kind's own fields are zeroed. NULL if memory runs out. */
void *view_job_new(const struct view_job_ops *kind, size_t size,
                   const struct picture_request *options);
