/* Takes each job through its steps, as far as it can go in a turn, and then wakes its caller.
 * For the loop's thread. */
#pragma once

#include "server/feeds/feeds.h"
#include "server/jobs/input_queue.h"
#include "server/jobs/job.h"
#include "server/scene/element_finder.h"

/* Its owner sets the first three. */
struct jobs {
    struct scene *scene;
    struct feeds *feeds;
    struct pool *pool;
    struct job *input_queue; /* those that need the seat, in the order of their arrival */
    struct job *list;        /* in the order of their turns */
    struct element_finder elements;
    atomic_bool are_programs_paused; /* a person holds control; any thread may set it */
};

/* The first member of each kind's own struct. */
struct job {
    /* Its kind sets these. */
    const struct job_kind *kind;
    struct view_params params;  /* zeroed if it is about no view */
    struct queued_input *input; /* if it needs the mouse, the keyboard or the clipboard */
    enum slot slot;

    /* The loop sets these as it takes the job. */
    struct caller caller;
    struct budget *admitted_to;
    int64_t submitted_us;

    struct job *next;
    struct jobs *jobs;
    struct shared_surface *shared;
    int64_t fresh_us; /* no step runs until the surface holds all that was drawn by then */
    int step;
    int64_t next_check_us; /* of its caller; 0 before the first */

    struct task task;
    int (*work)(struct job *job, struct error *err);
    atomic_bool with_worker; /* which owns the answer meanwhile, and no step runs */

    struct answer answer;

    struct step_record *record; /* borrowed; NULL unless it is a part of a recording's step */
    bool has_traced_answer;
};

/* A step returns 1 when it is done, 0 to be called again in a later turn, or an error. */
struct step {
    int (*run)(struct job *job, struct error *err);
    /* Heavy work waits for a later turn if this one's slice is used up. NULL for never. */
    bool (*is_heavy)(const struct job *job);
};

struct job_kind {
    const struct step *steps; /* up to a zeroed one */
    bool needs_pixels;        /* so it begins after a grab of all that was drawn before it came */
    /* Either may be NULL. The first frees what is on the engine; the second, at the job's end, all
     * that it holds of the loop's. */
    void (*drop_engine)(struct job *job);
    void (*release)(struct job *job);
};

/* A zeroed struct of that size. NULL if memory runs out. */
void *job_new(const struct job_kind *kind, size_t size);

bool job_always(const struct job *job);

/* If its kind needs pixels, its next step waits for all that was drawn until now. */
void job_ask_for_pixels(struct job *job);

/* FAULT_CANCELLED if its caller has left. */
int job_check_caller(struct job *job, struct error *err);
/* The same for a job that waits: call it in each turn, and it asks once in each interval. */
int job_watch_caller(struct job *job, int64_t interval_us, struct error *err);

/* A step that goes over to the surface of the window that the view's title or key names. */
int job_find_window(struct job *job, struct error *err);
bool job_must_find_window(const struct job *job);

/* Has a worker do it. The pool must have room, and the next step is job_await_worker. */
void job_delegate(struct job *job, int (*work)(struct job *job, struct error *err));
int job_await_worker(struct job *job, struct error *err);

/* These end a step. The first takes `json`, which is NULL if memory ran out. The second takes
 * `png`, which holds a file unless `status` is an error. */
int job_give_json(struct job *job, json_t *json, struct error *err);
int job_give_png(struct job *job, int status, struct bytes *png, struct error *err);

/* Reaps the launched programs that have exited, and puts that in the timeline. */
void programs_follow(struct jobs *jobs);
/* Adds to the message about a missing target that the last of them has failed, if it has. */
void programs_explain(const struct job *job, struct error *err);

/* Takes in a list of new jobs, and asks for a fresh picture for those that need one. Returns
 * whether one needs a fresh pointer too. */
bool jobs_admit(struct jobs *jobs, struct job *arrivals);

/* Call it after the capture. */
void jobs_run(struct jobs *jobs);

/* Fails them with FAULT_CANCELLED, all but those that a worker holds, and releases held keys. */
void jobs_cancel(struct jobs *jobs, const struct error *reason);

void jobs_drop_engine(struct jobs *jobs);
