/* A picture to look for, prepared for the engines. It is one block of host memory with no pointers
 * in it, so that it can be copied to a GPU, and it is read-only once made. */
#pragma once

#include "codec/rules/score.h"

#define NEEDLE_LUMA_PAIRS 128
#define NEEDLE_CHROMA_PAIRS 24 /* in each of those planes */
#define NEEDLE_MAX_COLOURS (48 * COLOUR_PLANES)
#define NEEDLE_MAX_PROBES (NEEDLE_LUMA_PAIRS + 2 * NEEDLE_CHROMA_PAIRS + NEEDLE_MAX_COLOURS)
#define NEEDLE_MAX_SPOTS 24
#define NEEDLE_ROW_SPOTS 8

#define NEEDLE_MARGIN 5 /* around each plane: how far the contrast looks */
#define NEEDLE_HOLE 0xff000000U

/* Vector kernels take this many bytes of a plane at once. */
#define PLANE_CHUNK 32

struct spot {
    struct needle_point at;
    uint32_t pixel;
};

/* Its pixels follow it, and then its planes. */
struct needle {
    int width, height;
    bool has_holes;

    /* For an exact search: the pixels to try first. */
    int spot_count;
    struct spot spots[NEEDLE_MAX_SPOTS];
    /* One from each of as many rows that follow one another, if the needle has those. Rows of
     * places that begin with these in turn all read the same row of the picture. */
    struct spot row_spots[NEEDLE_ROW_SPOTS];

    /* The probes of the shape, which read blocks with a side of 1 << block_bits. The pairs come
     * first, beginning with those of the luma that will rule out the most. */
    int block_bits;
    int luma_pair_count, pair_count, probe_count;
    int pair_gain, colour_gain;
    struct probe probes[NEEDLE_MAX_PROBES];
};

/* `from` is BGRX in host memory, with alpha in the fourth byte. Pixels that are not wholly opaque
 * become holes; FAULT_INVALID if all do. The caller frees the needle with free(). */
int needle_new(struct needle **out, const struct pixels *from, struct error *err);

/* For ranks, and other keys that have their payload in the low bits. */
void sort_ascending(uint64_t *keys, size_t count);

/* The highest loss that has that score. */
int needle_max_loss(double min_score);

static inline double score_of_loss(int loss)
{
    return (double)(LOSS_ALL - loss) / LOSS_ALL;
}

/* Each is 0x00RRGGBB, or NEEDLE_HOLE. */
PORTABLE const uint32_t *needle_row(const struct needle *needle, int y)
{
    return (const uint32_t *)(needle + 1) + (ptrdiff_t)y * needle->width;
}

PORTABLE bool needle_pixel_differs(uint32_t wanted, uint32_t seen)
{
    return wanted != seen && wanted != NEEDLE_HOLE;
}

PORTABLE int needle_pitch_bytes(int width)
{
    return (divide_up(width, PLANE_CHUNK) + 1) * PLANE_CHUNK;
}

PORTABLE ptrdiff_t needle_plane_bytes(int width, int height)
{
    return (ptrdiff_t)needle_pitch_bytes(width) * (height + 2 * NEEDLE_MARGIN);
}

/* The margin is not opaque. A pixel that is not has the colour of a neighbour that is. */
PORTABLE struct planes needle_planes(const struct needle *needle)
{
    ptrdiff_t pitch_bytes = needle_pitch_bytes(needle->width);
    struct planes planes = {(uint8_t *)needle_row(needle, needle->height) +
                                NEEDLE_MARGIN * pitch_bytes + NEEDLE_MARGIN,
                            pitch_bytes, needle_plane_bytes(needle->width, needle->height)};
    return planes;
}

PORTABLE size_t needle_bytes(int width, int height)
{
    return sizeof(struct needle) + (size_t)4 * width * height +
           NEEDLE_PLANES * needle_plane_bytes(width, height);
}
