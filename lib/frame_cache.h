/* Earlier pictures of a surface, so that a view can be compared with what a client once saw. The
 * newest is kept whole, and those before it as the patches that lead back to them. The oldest go
 * once the patches outgrow their capacity, and all go when the size changes. */
#pragma once

#include "lib/baseline.h"
#include "lib/carets.h"
#include "lib/stored_picture.h"
#include "lib/view.h"

/* Start it zeroed, and release it before the surface. */
struct frame_cache {
    struct stored_picture newest;
    uint64_t seq;               /* of that one; 0 for none */
    struct undo_patch *patches; /* the newest first */
    struct tile_set changed;
    bool consulted; /* until then the capacity is small, since most clients never ask */
    struct carets carets;
};

/* The most that it holds of a surface of that size. */
size_t frame_cache_bytes(const struct frame_cache *cache, const struct pixels *picture);

void frame_cache_release(struct frame_cache *cache, struct engine *engine);

/* Adds the present picture. The work is in proportion to what has changed since the last call. */
int frame_cache_add(struct frame_cache *cache, const struct surface *surface, struct error *err);

/* Drops the oldest pictures, until their patches fit the small capacity as they are stored. Those
 * of an ordinary desktop all do, once packed. */
void frame_cache_trim(struct frame_cache *cache, struct engine *engine);

/* Call it after each change of the surface, before frame_cache_add. It does nothing until a picture
 * is kept, and little unless the change is small. */
int frame_cache_follow_carets(struct frame_cache *cache, const struct surface *surface,
                              int64_t now_us, struct error *err);

/* Whether the surface's tiles leave open if the view has changed since `seq`, but for a caret: the
 * others that have changed lie across its edges. */
bool frame_cache_hinges_on_edges(const struct frame_cache *cache, const struct view *view,
                                 uint64_t seq);

/* Draws into `out` what a view with no pointer showed at `seq`. Returns 1, or 0 if that picture is
 * not kept. */
int frame_cache_draw(struct frame_cache *cache, const struct view *view, uint64_t seq,
                     struct baseline *out, struct error *err);

/* Like view_tiles_after_seq, but if anything is ignored or the answer hinges on the edges, only the
 * tiles that differ from the picture of `seq`, outside what is ignored. If that is not kept, those
 * that are not wholly ignored. `out` is resized. */
int frame_cache_changed_tiles(struct frame_cache *cache, struct view *view, uint64_t seq,
                              const struct ignored *ignored, struct tile_set *out,
                              struct error *err);
