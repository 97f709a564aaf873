/* The checksum of each tile of a view, by which a client that resumes says what it holds. They
 * depend on pixels alone, so nothing has to be remembered of that client. */
#pragma once

#include "codec/format.h"
#include "lib/view.h"

/* Start it zeroed, and always use it with the same view. */
struct tile_checksums {
    uint8_t *sums;
    uint64_t version; /* of the view */
    int width, height;
};

void tile_checksums_release(struct tile_checksums *checksums);

/* Brings them up to date with a refreshed view, reading only the tiles that have changed. */
int tile_checksums_update(struct tile_checksums *checksums, struct view *view, struct error *err);

/* Marks the tiles in which `held` differs, too. All three have one size. */
void tile_checksums_compare(const struct tile_checksums *checksums, const struct held_picture *held,
                            struct tile_set *differing);
