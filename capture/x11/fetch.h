/* Copies tiles out of the X server, in one round trip. */
#pragma once

#include <xcb/shm.h>

#include "capture/raw_picture.h"
#include "capture/source.h"
#include "capture/x11/connection.h"

/* From best to worst. */
enum grab_method {
    METHOD_SHM_FD,
    METHOD_SHM_SYSV,
    METHOD_GET_IMAGE,
};

/* The memory that grabs land in, shared with the X server if it can be. All targets use the same,
 * so it keeps nothing from one grab to the next. Start it with its first two fields, for each
 * connection. */
struct grab_buffer {
    struct x11_connection *conn;
    const struct accelerator *accelerator;
    enum grab_method method; /* the best that has not failed */
    uint8_t *memory;
    size_t size;
    xcb_shm_seg_t segment;
};

/* Makes it hold `size` bytes, and not many more. */
int grab_buffer_fit(struct grab_buffer *buffer, size_t size, struct error *err);
void grab_buffer_release(struct grab_buffer *buffer);

const char *grab_method_name(enum grab_method method);

#define MAX_BANDS ((PICTURE_MAX_SIDE + TILE_SIDE - 1) / TILE_SIDE)

/* Covers the marked tiles with bands, from top to bottom, that share no row and are at most
 * `max_height` high (a tile's height, or more). Returns how many. */
int bands_plan(const struct tile_set *tiles, int max_height, struct rect bands[MAX_BANDS]);

struct fetch_request {
    const struct grab_buffer *buffer; /* with room for all of the area */
    xcb_drawable_t drawable;
    struct rect area; /* in the drawable */
    const struct pixel_format *format;
    const struct tile_set *tiles;         /* of the area */
    const struct band_consumer *consumer; /* or NULL */
    struct tile_set *consumed;            /* empty; gets the tiles that the consumer took */
};

/* Sets the frame's pixels and adds to its grabbed_bytes. False if the server refuses.
 */
bool fetch_tiles(const struct fetch_request *job, struct frame *frame);

/* The same from the server's own memory. Pixels that are BGRX stay there, and need no buffer. */
bool fetch_from_file(const struct fetch_request *job, const struct pixels *file,
                     struct frame *frame);
