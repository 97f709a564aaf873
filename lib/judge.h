/* Judges when a view has changed, and when it has then stood still. A caret's blink is no change.
 * It is given the view, with no pointer, after each refresh, and reads no clock. */
#pragma once

#include "lib/past.h"

struct judge_terms {
    int stable_ms;
    int tolerance; /* pixels that may differ without being a change */
    struct ignored ignored;
    bool awaits_any_change; /* a blink too */
};

/* Start it zeroed: the quiet then begins at the first look. To await a change first, call one of
 * the judge_await functions before that. */
struct judge {
    int64_t quiet_since_us; /* 0 until the first look, and while a change is awaited */
    struct change doubt;    /* since then, if it is of that kind. Look again at its end. */

    uint64_t version;          /* of the view, when it was last judged with no doubt */
    uint64_t seq;              /* of the surface: what changes are counted from */
    struct baseline reference; /* the view as it was then, if pixels are compared */
};

/* Whether it keeps a picture of the view's size. */
static inline bool judge_keeps_picture(const struct judge_terms *terms)
{
    return terms->tolerance > 0 || terms->ignored.count > 0;
}

/* A judge that goes on after this takes the next new picture for a change. */
void judge_release(struct judge *judge, struct engine *engine);

/* From the view as it is now. */
int judge_await_change(struct judge *judge, const struct view *view,
                       const struct judge_terms *terms, struct error *err);

/* From the view as it was at the surface's `seq`. If `past` lacks that picture, every tile that has
 * changed since is a change, unless it is wholly ignored. */
int judge_await_change_after(struct judge *judge, struct view *view, struct past *past,
                             uint64_t seq, const struct judge_terms *terms, struct error *err);

/* The carets are up to date with the surface. */
int judge_look(struct judge *judge, const struct view *view, const struct carets *carets,
               const struct judge_terms *terms, int64_t now_us, struct error *err);

/* Since when the view is sure to have been still. INT64_MAX while a change is awaited. */
int64_t judge_still_since_us(const struct judge *judge);
