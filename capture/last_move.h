/* Where our own input last put the pointer, for a display that does not say where it is. One thread
 * notes it, and another reads it. */
#pragma once

#include <stdatomic.h>

#include "base/pixels.h"

/* A zeroed struct is one with no move yet. */
struct last_move {
    atomic_uint_least32_t place; /* x above y, in 16 bits each */
    atomic_int_least64_t time_us;
};

/* In pixels of the whole screen. */
void last_move_note(struct last_move *move, int x, int y);

/* Gives a plain arrow, counted from the corner of `area`, or leaves `out` as it is. */
void last_move_cursor(const struct last_move *move, struct rect area, struct cursor *out);
