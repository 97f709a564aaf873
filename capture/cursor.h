/* The pointer's image, for displays that give it apart from the screen or not at all. */
#pragma once

#include <stdatomic.h>

#include "base/bytes.h"
#include "base/pixels.h"
#include "capture/raw_picture.h"

/* Stands in where the display gives no image. Its hotspot is at 0,0, and its image lasts for good.
 */
struct cursor cursor_arrow(void);

/* A pointer that is known not to need drawing. */
static inline struct cursor cursor_hidden(void)
{
    return (struct cursor){.shape = UINT64_MAX};
}

#define CURSOR_MAX_SIDE 512

/* A zeroed struct is one that does not show. */
struct cursor_image {
    struct bytes argb;
    struct cursor cursor; /* its place is for the owner to move */
};

/* `raw` has four premultiplied bytes a pixel, and its format is not read. One that is empty or too
 * large hides the pointer. */
void cursor_image_set(struct cursor_image *image, struct raw_picture raw, bool red_first);

/* Where our own input last put the pointer, for a display that does not say where it is. One thread
 * notes it, and another reads it. A zeroed struct is one with no move yet. */
struct last_move {
    atomic_uint_least32_t place; /* x above y, in 16 bits each */
    atomic_int_least64_t time_us;
};

/* In pixels of the whole screen. */
void last_move_note(struct last_move *move, int x, int y);

/* Gives a plain arrow, counted from the corner of `area`, or leaves `out` as it is. */
void last_move_cursor(const struct last_move *move, struct rect area, struct cursor *out);
