/* What a client has asked for in one step, and what a recording may keep of that. */
#pragma once

#include <jansson.h>

#include "input/batch.h"
#include "server/api/parameters.h"

/* The request owns it, and lends it to each of its jobs in turn. A zeroed struct is no step. */
struct step_record {
    /* The members "route" or "tool", "arguments" and "actions", as they were sent. */
    json_t *sent;
    bool has_more_jobs; /* else the step ends with its job */
    bool is_checked;    /* `sent` has been read without a fault */

    /* The rest is what the jobs have found. */
    bool is_published;
    int status; /* 0 or a fault */
    struct error error;
    struct progress progress;
    int64_t began_us;
    struct batch_view view; /* zeroed until it is known */
    bool gray;
    int64_t before, after; /* the numbers of its pictures, or 0 */
    json_t *outcome;       /* more members of its message */
};

/* Starts a record. `kind` is "route" or "tool". It takes `arguments` and `actions`, which may be
 * NULL. */
void step_record_start(struct step_record *record, const char *kind, const char *name,
                       json_t *arguments, json_t *actions);
/* Copies a batch that was made of a tool's arguments, in place of those. */
void step_record_add_actions(struct step_record *record, const json_t *actions);
/* Says what its view is of. The arguments then need not. */
void step_record_note_view(struct step_record *record, const struct view_params *params);
void step_record_free(struct step_record *record);

/* The JSON of its message, for the caller to free. Without `keeps_text`, it has nothing that could
 * give away what was typed, pasted or passed to a program. */
json_t *step_record_json(const struct step_record *record, int64_t ended_us, bool keeps_text);
