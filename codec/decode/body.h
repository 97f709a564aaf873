/* Paints the tiles of one picture message. */
#pragma once

#include "base/pixels.h"
#include "base/tiles.h"
#include "codec/decode/reader.h"

struct body {
    struct byte_reader records, runs, literals;
};

/* Finds its three sections. FAULT_CORRUPT if they are not all there. */
int body_read(struct byte_reader payload, struct body *out, struct error *err);

/* `now` must equal `old` outside the body's tiles, which are marked in `painted`. `old` is NULL for
 * a key picture. FAULT_CORRUPT leaves `now` half painted. */
int body_paint(struct body body, const struct pixels *now, const struct pixels *old,
               struct tile_set *painted, struct error *err);
