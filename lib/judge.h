/* Judges when a view has changed, and when it has then stood still. It is given the view, with no
 * pointer, after each refresh, and reads no clock. */
#pragma once

#include "lib/past.h"

struct judge_terms {
    int stable_ms;
    int tolerance; /* pixels that may differ without being a change */
    struct ignored ignored;
};

/* Start it zeroed: the quiet then begins at the first look. To await a change first, call one of
 * the judge_await functions before that. */
struct judge {
    int64_t quiet_since_us;    /* 0 until the first look, and while a change is awaited */
    uint64_t version;          /* of the view, when it was last judged */
    struct baseline reference; /* what changes are counted from */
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

int judge_look(struct judge *judge, const struct view *view, const struct judge_terms *terms,
               int64_t now_us, struct error *err);

/* When the terms are met if nothing more changes. INT64_MAX while a change is awaited. */
int64_t judge_met_us(const struct judge *judge, const struct judge_terms *terms);
