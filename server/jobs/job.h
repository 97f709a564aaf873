/* One request to the loop, and its answer: all that another thread sees of this folder. */
#pragma once

#include <jansson.h>

#include "capture/atspi/elements.h"
#include "codec/engine.h"
#include "input/seat.h"
#include "server/api/parameters.h"
#include "server/api/step_record.h"
#include "server/fanout/bandwidth_estimator.h"
#include "server/fanout/picture_file.h"
#include "server/fanout/reply_body.h"

struct job;

/* Of the picture that an answer is about. */
struct picture_facts {
    uint64_t version;   /* of the view: another one whenever its pixels change */
    uint64_t seq;       /* of the surface; 0 if the answer is not about one picture */
    int64_t time_us;    /* when the surface last changed */
    struct rect source; /* on the screen */
    int width, height;
};

struct answer {
    int status; /* 0 or a fault */
    struct error error;
    enum wait_outcome outcome;
    struct wait_report wait;  /* with an outcome */
    struct progress progress; /* of its batch of actions, on failure too */
    struct picture_facts facts;
    struct picture_file *file; /* it, or one of the next three */
    json_t *json;
    const struct clipboard_task *clipboard;
    struct reply_body *body;
    struct element_tree *tree; /* that the elements in `json` are from; or NULL */
    int64_t missing_us;        /* of a clip: how much of its start is no longer kept */
};

/* Borrowed from a job that the loop has answered. */
const struct answer *job_answer(const struct job *job);

/* Frees the answer too, and ends its stream. The loop must not hold it. NULL is fine. */
void job_free(struct job *job);

/* Makes the job a part of that step, unless the record is zeroed. The record must outlive it. */
void job_lend_record(struct job *job, struct step_record *record);
/* Ends a step that had more jobs. NULL if memory runs out. */
struct job *step_end_job_new(const struct view_params *view, struct step_record *record);

struct diff_job_options {
    const struct bytes *baseline_png; /* it must outlive the job */
    struct diff_options diff;         /* but for what is ignored, which the request's wait says */
    bool as_picture;
};

struct find_options {
    const struct target *target; /* its image must outlive the job */
    enum presence presence;      /* what the request's `until_match` waits for */
    bool keeps_best;
    bool allows_no_list; /* a display that does not list its windows counts as having none */
};

struct input_options {
    struct batch batch;
    int lease_ms; /* 0 for none */
    bool marks;
};

/* Each kind is in a file of its own. They give NULL if memory runs out. */
struct job *snapshot_job_new(const struct picture_request *request, enum file_format format,
                             int quality);
struct job *colours_job_new(const struct picture_request *request, struct segment_limits limits,
                            bool as_picture);
struct job *changes_job_new(const struct picture_request *request, uint64_t since);
struct job *diff_job_new(const struct picture_request *request,
                         const struct diff_job_options *options);
struct job *find_job_new(const struct picture_request *request, const struct find_options *options);
struct job *screen_job_new(void);
struct job *programs_job_new(void);
/* `estimator` is NULL for a client that is not paced, and must outlive the job. Drafts need one. */
struct job *stream_job_new(const struct view_params *view, bool gzip, bool wants_stats,
                           struct estimator *estimator, struct draft_options drafts);
/* Makes that job's stream go on from a picture, whose checksums must last until it has answered. */
void stream_job_resume(struct job *job, struct held_picture held);
/* The stream of the server's recorder, which counts as no client. With an estimator it has drafts.
 * With none it skips no update. If it must even so, *gap says why once the stream has ended. */
struct job *recording_job_new(const struct view_params *view, struct estimator *estimator,
                              struct error *gap);
struct job *mjpeg_job_new(const struct view_params *view, int quality, bool has_lengths);
struct job *replay_job_new(struct clip_range range, bool gzip);
/* Copies the text: UTF-8, of at most MARK_MAX_BYTES. The answer's facts have the mark's time. */
struct job *mark_job_new(const char *text);
/* Likewise an event, as the text of a JSON object, with a mark unless `text` is empty. */
struct job *event_job_new(const char *event, const char *text);
/* Its answer is the facts alone. */
struct job *facts_job_new(const struct view_params *view);

/* These two take the batch out of `options`. The second answers as a snapshot does; with no
 * `options`, it waits for a change, since the wait's `after` if it has one. */
struct job *input_job_new(const struct view_params *view, struct input_options *options);
struct job *reaction_job_new(const struct picture_request *request, struct input_options *options,
                             enum file_format format, int quality);
/* These two copy the task. A whole read of nothing but a picture is FAULT_NOT_ACCEPTABLE if there
 * is none. */
struct job *clipboard_read_job_new(const struct clipboard_task *task);
struct job *clipboard_write_job_new(const struct clipboard_task *task);
