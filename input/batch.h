/* A list of checked actions, which run as a whole. */
#pragma once

#include "base/error.h"
#include "base/rect.h"

#define BATCH_MAX_MB 1
#define BATCH_MAX_ACTIONS 1000
#define BATCH_MAX_CHARACTERS 20000
#define BATCH_MAX_POINTS 2000
#define BATCH_MAX_NOTCHES 10000
#define BATCH_MAX_WAIT_MS 30000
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

struct action {
    enum action_kind kind;
    struct point *points; /* a drag's path, or at most one: where the pointer goes first */
    size_t point_count;
    enum button button;
    struct chord keys; /* what a pointer action holds meanwhile, or the keys of any other */
    int count;         /* of clicks, or of presses of the keys */
    int dx, dy;        /* in notches */
    int wait_ms;
    uint32_t *text; /* a keysym for each character */
    size_t text_length;
};

/* It owns its actions. A zeroed struct is an empty one. */
struct batch {
    struct action *actions;
    size_t count;
    uint32_t window; /* the one that they are meant for, or 0 for any */
};

/* How far a batch got. */
struct progress {
    size_t actions;    /* those that were performed in full */
    size_t characters; /* of the next one, if it is a `type` */
    bool acted;        /* the display may have been given something, so a retry could act twice */
};

/* A picture of `width` by `height` that shows the part `source` of the screen. */
struct batch_view {
    struct rect source;
    int width, height;
    struct rect screen;
};

/* Turns points of the view into pixels of the screen. FAULT_INVALID if one is outside either. */
int batch_place(struct batch *batch, const struct batch_view *view, struct error *err);

/* Whether it has actions, and all of them are `up` with no point. */
bool batch_only_releases(const struct batch *batch);

/* Puts the action's index before the message in `err`, and returns `code`. */
int batch_blame(size_t index, int code, struct error *err);

/* Takes that index off again, where there was only one action. */
void batch_unblame(struct error *err);

void batch_free(struct batch *batch);
