/* A list of checked actions, which run as a whole. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "base/bytes.h"
#include "base/rect.h"

#define BATCH_MAX_MB 1
#define BATCH_MAX_ACTIONS 1000
#define BATCH_MAX_CHARACTERS 20000
#define BATCH_MAX_POINTS 2000
#define BATCH_MAX_NOTCHES 10000
#define BATCH_MAX_WAIT_MS 30000 /* of pauses */
#define BATCH_MAX_RUN_S 60
#define TARGET_MAX_WAIT_MS 60000
#define CLICK_MAX_COUNT 10
#define KEY_MAX_REPEAT 100
#define CHORD_MAX_KEYS 8

/* server/api/actions.c has the name and the fields of each. */
enum action_kind {
    ACTION_MOVE,
    ACTION_CLICK,
    ACTION_DRAG,
    ACTION_SCROLL,
    ACTION_TYPE,
    ACTION_KEY,
    ACTION_DOWN,
    ACTION_UP,
    ACTION_WAIT,
    ACTION_WINDOW,
    ACTION_RESIZE,
    ACTION_LAUNCH,
    ACTION_TERMINATE,
    ACTION_KIND_COUNT,
};

enum button {
    BUTTON_NONE,
    BUTTON_LEFT,
    BUTTON_MIDDLE,
    BUTTON_RIGHT,
    BUTTON_BACK,
    BUTTON_FORWARD,
    BUTTON_COUNT,
};

/* In a view's pixels as it is read, and in whole pixels of the screen after batch_place. */
struct point {
    double x, y;
};

/* Keys that go down in this order, and up in the other. */
struct chord {
    uint32_t keysyms[CHORD_MAX_KEYS];
    int count;
};

enum window_change {
    WINDOW_UNCHANGED,
    WINDOW_FOCUS,
    WINDOW_MINIMISE,
    WINDOW_MAXIMISE,
    WINDOW_RESTORE,
    WINDOW_CLOSE,
};

/* For a member of an action's `placement` that was not given. */
#define PLACEMENT_KEEP INT_MIN

#define TARGET_TEXT_SIZE 1024

enum target_kind {
    TARGET_ELEMENT,
    TARGET_WINDOW,
    TARGET_IMAGE,
};

/* Something on the screen, as a client describes it. An empty text matches anything. */
struct target {
    enum target_kind kind;
    char ref[32], role[64], name[TARGET_TEXT_SIZE], text[TARGET_TEXT_SIZE];
    char title[256];    /* of the window, or of the one that an element is in */
    struct bytes image; /* a PNG */
    double min_score;
    bool has_index;
    int index; /* which of several; from the last, if it is negative */

    struct rect found; /* on the screen, once a batch has found it. It may be empty on Wayland. */
};

struct action {
    enum action_kind kind;
    struct point *points; /* a drag's path, or at most one: where the pointer goes first */
    size_t point_count;
    enum button button;
    struct chord keys; /* what a pointer action holds meanwhile, or the keys of any other */
    int count;         /* of clicks, or of presses of the keys */
    int dx, dy;        /* in notches */
    int wait_ms;       /* a pause */
    uint32_t *text;    /* a keysym for each character */
    size_t text_length;

    /* They are found before the seat is given the action: each gives one of its points, or its
     * window. `wait` needs no more than that. */
    struct target *targets;
    size_t target_count;
    int timeout_ms;
    bool awaits_absence;

    uint32_t window;
    enum window_change change;
    struct rect placement; /* of the window, or the size of the screen */
    char **command;        /* up to a NULL */
    pid_t pid;
};

/* It owns its actions. A zeroed struct is an empty one. */
struct batch {
    struct action *actions;
    size_t count;
    uint32_t window; /* the one that they are meant for, or 0 for any */

    /* The part to run now. A part ends where the screen must be looked at again. */
    size_t first, end;
    bool has_more;       /* what `down` holds stays held for the next part */
    int64_t deadline_us; /* no action begins after it */
};

/* How far a batch got. */
struct progress {
    size_t actions;    /* those that were performed in full */
    size_t characters; /* of the next one, if it is a `type` */
    bool acted;        /* the display may have been given something, so a retry could act twice */
    bool is_between_actions; /* nothing of the next action was performed */
    pid_t launched;          /* by the last `launch`; or 0 */
};

/* A picture of `width` by `height` that shows the part `source` of the screen. */
struct batch_view {
    struct rect source;
    int width, height;
    struct rect screen;
};

/* Goes on to the part that begins at `first`. */
void batch_select_part(struct batch *batch, size_t first);

/* FAULT_INVALID if a point is outside the view or the screen. It checks from the present part up to
 * an action that may resize either. */
int batch_check_points(const struct batch *batch, const struct batch_view *view, struct error *err);

/* Checks so, and turns the part's points and placements in the view into pixels of the screen.
 * The points of targets are left alone. */
int batch_place(struct batch *batch, const struct batch_view *view, struct error *err);

bool batch_has(const struct batch *batch, enum action_kind kind);

/* Whether it has actions, and all of them are `up` with no point. */
bool batch_only_releases(const struct batch *batch);

/* Puts the action's index before the message in `err`, and returns `code`. */
int batch_blame(size_t index, int code, struct error *err);

/* Takes that index off again, where there was only one action. */
void batch_unblame(struct error *err);

void batch_free(struct batch *batch);
