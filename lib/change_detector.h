/* Detects when a view has changed, and when it has then stood still. A caret's blink is no change.
 * It is given the view, with no pointer, after each refresh, and reads no clock. */
#pragma once

#include "lib/frame_cache.h"

struct change_options {
    int stable_ms;
    int tolerance; /* pixels that may differ without being a change */
    struct ignored ignored;
    bool awaits_any_change; /* a blink too */
};

/* Start it zeroed: the quiet then begins at the first update. To await a change first, call one of
 * the detector_await functions before that. */
struct change_detector {
    int64_t quiet_since_us; /* 0 until the first update, and while a change is awaited */
    struct change doubt;    /* since then, if it is of that kind. Update again at its end. */

    uint64_t version;          /* of the view, when it was last seen with no doubt */
    uint64_t seq;              /* of the surface: what changes are counted from */
    struct baseline reference; /* the view as it was then, if pixels are compared */
};

/* Whether it keeps a picture of the view's size. */
static inline bool detector_keeps_picture(const struct change_options *options)
{
    return options->tolerance > 0 || options->ignored.count > 0;
}

/* A detector that goes on after this takes the next new picture for a change. */
void detector_release(struct change_detector *detector, struct engine *engine);

/* From the view as it is now. */
int detector_await_change(struct change_detector *detector, const struct view *view,
                          const struct change_options *options, struct error *err);

/* From the view as it was at the surface's `seq`. If `cache` lacks that picture, every tile that
 * has changed since is a change, unless it is wholly ignored. */
int detector_await_change_after(struct change_detector *detector, struct view *view,
                                struct frame_cache *cache, uint64_t seq,
                                const struct change_options *options, struct error *err);

/* The carets are up to date with the surface. */
int detector_update(struct change_detector *detector, const struct view *view,
                    const struct carets *carets, const struct change_options *options,
                    int64_t now_us, struct error *err);

/* Since when the view is sure to have been still. INT64_MAX while a change is awaited. */
int64_t detector_still_since_us(const struct change_detector *detector);
