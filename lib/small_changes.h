/* Finds out exactly what has changed on a surface, wherever that is small and stands alone. */
#pragma once

#include "lib/stored_picture.h"
#include "lib/surface.h"

#define SMALL_CHANGES_MAX 4

struct small_change {
    struct rect box; /* around the pixels that differ */
    int pixel_count;
    uint64_t signature;  /* the same for the change that undoes it */
    bool stands_out;     /* more than before, against what is beside it */
    uint64_t before_seq; /* of the last change to the tiles of the box, before this one */
};

/* Start it zeroed. */
struct small_changes {
    /* Read these freely. */
    uint64_t seq;          /* of the surface, at the last update */
    struct tile_set tiles; /* that have changed since the update before */
    struct small_change list[SMALL_CHANGES_MAX];
    int count;

    uint64_t *tile_seqs;
    struct tile_copy *copies; /* of the tiles of the latest small changes */
    int next_copy;
};

void small_changes_release(struct small_changes *changes);

/* `earlier` is the surface at `earlier_seq`. A change is found if its tiles
 * were as in that, or as the last small change left them. The first update of a size finds none. */
int small_changes_update(struct small_changes *changes, const struct surface *surface,
                         const struct stored_picture *earlier, uint64_t earlier_seq,
                         struct error *err);
