/* The query parameters. Their table drives the reading of a query and of the flags that mean the
 * same, /openapi.json, the keyword arguments of the Python client and the tables of the manual. */
#pragma once

#include <stdio.h>

#include "capture/source.h"
#include "codec/format.h"
#include "input/batch.h"
#include "lib/change_detector.h"
#include "lib/view_shape.h"
#include "server/api/field.h"

/* A route takes whole groups. */
enum parameter_group {
    PARAMS_VIEW = 1 << 0,
    PARAMS_RATE = 1 << 1,
    PARAMS_AFTER = 1 << 2,
    PARAMS_WAIT = 1 << 3,
    PARAMS_REACT = 1 << 4,
    PARAMS_PNG = 1 << 5,
    PARAMS_JPEG = 1 << 6,
    PARAMS_CHANGES = 1 << 7,
    PARAMS_DIFF = 1 << 8,
    PARAMS_UNTIL_MATCH = 1 << 9,
    PARAMS_DIFF_IMAGE = 1 << 10,
    PARAMS_COLOURS = 1 << 11,
    PARAMS_STREAM = 1 << 12,
    PARAMS_MJPEG = 1 << 13,
    PARAMS_REPLAY = 1 << 14,
    PARAMS_INPUT = 1 << 15,
    PARAMS_CLIPBOARD = 1 << 16,
    PARAMS_ALIAS = 1 << 17,
    PARAMS_SCORE = 1 << 18,
    PARAMS_UNTIL_FOUND = 1 << 19,
    PARAMS_ELEMENTS = 1 << 20,
    PARAMS_FIND = 1 << 21,
    PARAMS_WINDOWS = 1 << 22, /* it has no row, but makes the view's `title` a filter */

    /* To drop one of these would give another picture than the client asked for. */
    PARAMS_NEVER_DROPPED = PARAMS_VIEW | PARAMS_AFTER | PARAMS_WAIT | PARAMS_REACT |
                           PARAMS_UNTIL_MATCH | PARAMS_UNTIL_FOUND,
};

enum png_compression {
    COMPRESSION_FAST,
    COMPRESSION_BEST,
};

#define FPS_MAX 1000

/* What a query, the flags and the settings file all spell alike. A zeroed struct is the whole
 * screen as it is. */
struct view_params {
    struct view_shape shape;
    /* At most one of the next three is set. */
    char monitor[64]; /* a name or an index */
    uint32_t window;
    char title[256];                  /* a part of that of a window */
    char window_key[WINDOW_KEY_SIZE]; /* that `window` must have; or empty */
    double fps;                       /* above 0, perhaps under 1; or 0 for no limit */
    unsigned given;                   /* for view_params_has */
};

/* "monitor", "window" or "title", whichever is set; or NULL for the whole screen. */
static inline const char *view_params_target(const struct view_params *view)
{
    return view->monitor[0] ? "monitor" : view->window ? "window" : view->title[0] ? "title" : NULL;
}

/* Whether they show the same, at whatever rate. */
bool view_params_equal(const struct view_params *a, const struct view_params *b);

#define WAIT_DEFAULT_TIMEOUT_MS 10000
#define WAIT_MAX_MS 300000

/* For stable_ms and react_ms: a short time if the programs are seen at rest, else a long one. */
#define WAIT_AUTO (-1)

enum on_timeout {
    ON_TIMEOUT_PICTURE,
    ON_TIMEOUT_FAIL,
};

/* What a request waits for before it is answered. A zeroed struct is nothing. */
struct wait_options {
    bool has_after, has_stable;
    bool awaits_window; /* of the view's title; any other wait does so too */
    bool until_match;   /* of a baseline, or of a target that is to be there or not */
    bool idle;          /* the display's programs must have stopped working, too */
    uint64_t after;
    struct change_options change;
    int react_ms; /* of actions: how long the screen has to answer them */
    int timeout_ms;
    int on_timeout; /* an enum on_timeout */
};

enum wait_outcome {
    WAIT_PENDING,
    WAIT_MET,
    WAIT_TIMED_OUT,
    WAIT_UNCHANGED, /* nothing answered the actions */
};

enum programs_state {
    PROGRAMS_NOT_ASKED,
    PROGRAMS_IDLE,
    PROGRAMS_BUSY,    /* one is still working */
    PROGRAMS_UNKNOWN, /* some cannot be seen, or never rest, so only the pixels counted */
};

/* What had been seen when a wait ended. */
struct wait_report {
    bool changed; /* since the actions, or `after`; true if the wait asked for no change */
    bool moving;  /* it changed, and had not been still for long enough */
    enum programs_state programs;
};

static inline bool wait_is_asked(const struct wait_options *options)
{
    return options->has_after || options->has_stable || options->change.stable_ms > 0 ||
           options->until_match || options->idle || options->awaits_window;
}

/* The defaults of a wait that follows actions. */
static inline struct wait_options wait_for_reaction(void)
{
    return (struct wait_options){.has_stable = true,
                                 .idle = true,
                                 .change.stable_ms = WAIT_AUTO,
                                 .react_ms = WAIT_AUTO,
                                 .timeout_ms = WAIT_DEFAULT_TIMEOUT_MS};
}

/* Which picture a request is about, and when to take it. */
struct picture_request {
    struct view_params view;
    struct wait_options wait;
};

#define CLIP_ABSENT INT64_C(-1)

/* A part of the past. At most two are given. With neither end, the length counts back from now. */
struct clip_range {
    int64_t from_us, to_us, length_us;
};

enum presence {
    PRESENCE_FOUND,
    PRESENCE_GONE,
};

/* The values of one query. Only those of the groups that were read mean anything. */
struct parameters {
    struct picture_request picture;
    enum png_compression compression;
    int quality;
    uint64_t since;
    struct diff_options diff; /* but for what is ignored, which the wait has */
    int until;
    enum presence presence;
    double min_score;
    bool keeps_best;
    struct target target; /* what to look for, but for its kind, image and score */
    struct segment_limits colours;
    bool stats, recording, receipts, pieces, length;
    enum draft_codec draft;
    int bitrate_kbps;
    struct clip_range clip;
    double seconds;
    int lease_ms;
    bool mark;
    int selection; /* an enum selection */
    int alias;
};

extern const struct field parameter_table[];

/* The choices that flags have too. */
extern const char *const compression_names[], *const diff_mode_names[];
extern const char *const fit_names[], *const on_timeout_names[];

/* By its name in any case. NULL if none of these groups has it. */
const struct field *parameter_find(const char *name, unsigned groups);

/* Gives the text of a parameter, "" for one that has no value, or NULL if it is absent. `index`
 * counts the repetitions of a name. */
typedef const char *parameter_lookup(void *context, const char *name, int index);

/* Reads these groups, as view_params_parse does for the view. FAULT_INVALID names the bad one. */
int parameters_read(struct parameters *out, unsigned groups, const struct view_params *default_view,
                    parameter_lookup *lookup, void *context, struct error *err);

/* Lays the view parameters and `fps` over the defaults that *view holds. Any size replaces the
 * default size and fit, and a monitor, window or title replaces all three. An error is about the
 * last parameter that `lookup` has found. */
int view_params_parse(struct view_params *view, parameter_lookup *lookup, void *context,
                      struct error *err);

/* Whether that parameter was given, for this view or for its defaults. */
bool view_params_has(const struct view_params *view, const char *name);

/* Writes how the view is drawn, as "NAME=VALUE&" for each parameter. Which part of the screen it
 * shows is left out. */
void view_params_write(FILE *query, const struct view_params *view);

/* For a use that has no baseline: FAULT_INVALID if "transparent" was given. */
int ignored_check_rects_only(const struct ignored *ignored, struct error *err);
