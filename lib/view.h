/* A surface as one shape shows it: a disposable cache that redoes only the tiles under change. */
#pragma once

#include "base/bytes.h"
#include "lib/surface.h"
#include "lib/view_shape.h"

/* Start it as {.surface = surface, .shape = shape}, and release it before the surface. Refresh it
 * after an update of the surface, before any other use. */
struct view {
    struct surface *surface;
    struct view_shape shape;

    /* Read these freely after a refresh. */
    struct view_geometry geometry;
    struct pixels picture; /* on the engine */
    uint64_t version;      /* a serial, new with every change of the picture: an ETag */

    struct view_cache *cache;
};

void view_release(struct view *view);

/* Brings the picture up to date. `area` is as for view_shape_resolve, and so are the errors.
 * `cursor` is in the surface's coordinates; it may be NULL, and counts only if the shape asks for
 * it. Returns 1 if the version is new, else 0. With nothing to do it costs next to nothing. */
int view_refresh(struct view *view, struct rect area, const struct cursor *cursor,
                 struct error *err);

/* If the shape defers the cursor, read the picture only between these two. Meanwhile the surface
 * may have the cursor too. The second passes on a `status` that is an error. */
int view_draw_cursor(const struct view *view, struct error *err);
int view_erase_cursor(const struct view *view, int status, struct error *err);

/* Around the pixels of the surface that the cursor lies over. */
struct rect view_cursor_place(const struct view *view);

/* The tiles that changed after `version`. Borrowed until the next call on the view. */
const struct tile_set *view_tiles_after_version(struct view *view, uint64_t version);

/* Tiles that cover every change of the screen after the surface's `seq`: all of them for a number
 * that this run never gave. Ask a view that has no cursor. Borrowed likewise. */
const struct tile_set *view_tiles_after_seq(struct view *view, uint64_t seq);

/* Appends the picture as a PNG, coding only the bands that changed since the last call. */
int view_write_png(struct view *view, struct bytes *out, struct error *err);

/* A copy in host memory, which the caller frees with pixels_free. */
int view_copy_to_host(const struct view *view, struct pixels *out, struct error *err);
