/* Earlier pictures of a surface, so that a view can be compared with what a client once saw. The
 * newest is kept whole, and those before it as the patches that lead back to them. The oldest go
 * once the patches outgrow their room, and all go when the size changes. */
#pragma once

#include "lib/baseline.h"
#include "lib/carets.h"
#include "lib/view.h"

/* Start it zeroed, and release it before the surface. */
struct past {
    struct baseline newest;
    uint64_t seq;          /* of that one; 0 for none */
    struct patch *patches; /* the newest first */
    struct tile_set changed;
    bool consulted; /* until then the room is small, since most clients never ask */
    struct carets carets;
};

/* The most that it holds of a surface of that size. */
size_t past_bytes(const struct past *past, const struct pixels *picture);

void past_release(struct past *past, struct engine *engine);

/* Adds the present picture. The work is in proportion to what has changed since the last call. */
int past_keep(struct past *past, const struct surface *surface, struct error *err);

/* Call it after each change of the surface, before past_keep. It does nothing until a picture is
 * kept, and little unless the change is small. */
int past_follow_carets(struct past *past, const struct surface *surface, int64_t now_us,
                       struct error *err);

/* Whether the surface's tiles leave open if the view has changed since `seq`, but for a caret: the
 * others that have changed lie across its edges. */
bool past_hinges_on_edges(const struct past *past, const struct view *view, uint64_t seq);

/* Draws into `out` what a view with no pointer showed at `seq`. Returns 1, or 0 if that picture is
 * not kept. */
int past_recall(struct past *past, const struct view *view, uint64_t seq, struct baseline *out,
                struct error *err);

/* Like view_tiles_after_seq, but if anything is ignored or the answer hinges on the edges, only the
 * tiles that differ from the picture of `seq`, outside what is ignored. If that is not kept, those
 * that are not wholly ignored. `out` is resized. */
int past_changed_tiles(struct past *past, struct view *view, uint64_t seq,
                       const struct ignored *ignored, struct tile_set *out, struct error *err);
