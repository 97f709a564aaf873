/* Looks for a target in a job's view, again and again. The routes that find things and the actions
 * on targets both use it. Each kind of target has a file of its own. */
#pragma once

#include <jansson.h>

#include "capture/atspi/elements.h"
#include "lib/search.h"
#include "server/api/names.h"
#include "server/api/text.h"
#include "server/resources/pool.h"
#include "server/scene/views.h"

struct job;

/* One thing that matches the target. */
struct candidate {
    struct rect place; /* on the screen; empty if the display gives no places */
    struct rect shown; /* in the view */
    int rank;          /* those with the lowest are the best matches */
    union {
        const struct element *element;
        const struct window *window;
        double score;
    };
};

/* Start it zeroed, but for the first group. */
struct lookup {
    const struct target *target;
    int64_t since_us;     /* the first look sees all that was done by then */
    bool keeps_best;      /* and drops the other matches. A target's index implies it. */
    bool ignores_view;    /* windows outside the view count too */
    bool reports_nearest; /* of an image that is not there */
    bool allows_no_list;  /* of windows: see struct find_options */

    /* Of the last look. */
    int64_t looked_us; /* it saw all that was done by then; 0 before the first */
    struct batch_view view;
    struct candidate *candidates;
    size_t count, capacity;
    size_t unindexed_count; /* before the target's index chose among them */
    bool is_complete;       /* so the target is not there unless it is a candidate */
    struct window *windows; /* those shown from bottom to top; not for an image */
    int window_count;
    bool lists_windows;

    struct job *job;
    int64_t next_us; /* when the next look is due; 0 while one is under way */

    /* Of an element. */
    struct element_tree *tree;
    pid_t last_pid; /* of the program that last had a match */
    struct state_list {
        uint64_t states;
        json_t *names;
    } state_lists[16]; /* most elements have the states of another, and share its list */

    /* Of an image. */
    struct task task;
    int open_status;
    struct error open_error;
    struct search *search;
    struct shared_view *searched;
    uint64_t searched_seq; /* of the surface */
    struct claim claim, image_claim;
    struct search_match nearest;
    int64_t nearest_until_us;
};

/* Begins or goes on with a look, if one is due. Returns 1 if the last look is still current, 0
 * while the next is under way, or an error. Either way it asks for the turn that it needs next. */
int lookup_update(struct lookup *lookup, struct job *job, struct error *err);

/* The rest are for after a look. */

static inline bool lookup_is_met(const struct lookup *lookup, enum presence presence)
{
    return presence == PRESENCE_GONE ? !lookup->count && lookup->is_complete : lookup->count > 0;
}

/* Whether a miss can be reported yet. If not, it asks for a turn in which to go on. */
bool lookup_knows_nearest(struct lookup *lookup);

/* For when lookup_is_met is false after that long: returns FAULT_TIMEOUT, and says what was nearest
 * or what is still there. It returns 0 until lookup_knows_nearest. */
int lookup_explain(struct lookup *lookup, enum presence presence, int timeout_ms,
                   struct error *err);

/* Returns FAULT_AMBIGUOUS, and lists the candidates. */
int lookup_explain_ambiguity(const struct lookup *lookup, struct error *err);

/* Adds a few words for it to a message. */
void lookup_describe(const struct lookup *lookup, const struct candidate *candidate,
                     struct error *err);

/* Finds a point of the screen at which input reaches the candidate. Otherwise the error has the
 * rest of a sentence about the candidate, and is one of these:
 *
 * FAULT_HIDDEN       It is out of reach for now.
 * FAULT_RETRY        A tooltip is in the way, which should go once the pointer is at `out`.
 * FAULT_UNSUPPORTED  The display gives no places. */
int lookup_reach(const struct lookup *lookup, const struct candidate *candidate, struct point *out,
                 struct error *err);

/* The reply of its route. It has an empty list before the first look. */
json_t *lookup_report(struct lookup *lookup);

void lookup_drop_engine(struct lookup *lookup);
/* It is then zeroed. No worker may hold the job. */
void lookup_release(struct lookup *lookup);

/* For the files of the kinds. */

struct lookup_ops {
    const char *noun, *list_name;
    /* Returns like a step. Once it has all that it needs, it calls lookup_begin_list. */
    int (*look)(struct lookup *lookup, struct error *err);
    json_t *(*report)(struct lookup *lookup, const struct candidate *candidate);
    /* These two add to the message. */
    void (*describe)(const struct lookup *lookup, const struct candidate *candidate,
                     struct error *err);
    void (*describe_nearest)(struct lookup *lookup, struct error *err);
    int (*reach)(const struct lookup *lookup, const struct candidate *candidate, struct point *out,
                 struct error *err);

    /* The rest may be NULL. */
    void (*complete_report)(struct lookup *lookup, json_t *json);
    /* Whether `outer` only wraps `inner`, which comes after it, and so is no match of its own. */
    bool (*wraps)(const struct lookup *lookup, const struct candidate *outer,
                  const struct candidate *inner);
    bool (*seek_nearest)(struct lookup *lookup); /* as lookup_knows_nearest */
    void (*drop_engine)(struct lookup *lookup);
    void (*release)(struct lookup *lookup);
};

extern const struct lookup_ops element_lookup, window_lookup, image_lookup;

/* Empties the list of candidates, and finds where the view and perhaps the windows are now. */
int lookup_begin_list(struct lookup *lookup, struct error *err);
int lookup_add(struct lookup *lookup, struct candidate candidate, struct error *err);

/* A place on the screen, in the view's pixels. It is not clipped. */
struct rect lookup_project(const struct lookup *lookup, struct rect place);

/* These are in window_lookup.c. */

/* NULL if it is not listed. */
const struct window *lookup_window(const struct lookup *lookup, uint32_t id);
/* In a view of one window, the others do not count, but for its menus and dialogs. */
bool lookup_shows_window(const struct lookup *lookup, const struct window *window);
/* As lookup_reach, for a place in that window, which may be NULL. `overlay` lies over the place
 * within the window, or is empty. */
int lookup_reach_place(const struct lookup *lookup, const struct window *window, struct rect place,
                       struct rect overlay, struct point *out, struct error *err);

#define message_append(err, ...) text_append((err)->text, sizeof(err)->text, __VA_ARGS__)
#define message_append_quoted(err, quoted)                                                         \
    text_append_quoted((err)->text, sizeof(err)->text, quoted)

/* The few things that are nearest to a target that is missing. A zeroed struct has none. */
struct nearest {
    struct near_candidate {
        struct candidate candidate;
        int distance;
    } list[3];
    size_t count;
};

void nearest_consider(struct nearest *nearest, struct candidate candidate, int distance);
void nearest_describe(const struct nearest *nearest, const struct lookup *lookup,
                      const struct lookup_ops *ops, struct error *err);
