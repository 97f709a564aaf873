/* How much a place in a picture differs from a needle: its loss, which is 1 minus its score.
 * docs/analysis.md explains the two parts, shape and detail. */
#pragma once

#include "codec/rules/colour.h"

#define LOSS_ALL 10000
#define LOSS_SHAPE_ALONE 2000 /* from this loss of shape on, detail adds nothing */
#define LOSS_WORST_DETAIL 1700

/* Probes add up in quarters of a loss, which saturate at 16 bits. */
#define PROBE_SUM_BITS 2
#define PROBE_SUM_MAX 65535

enum plane {
    PLANE_LUMA,
    PLANE_BLUENESS,
    PLANE_REDNESS,
    COLOUR_PLANES,

    /* Only a needle has these. */
    PLANE_OPAQUE = COLOUR_PLANES, /* 255 or 0 */
    PLANE_CONTRAST,
    NEEDLE_PLANES,
};

/* Pictures of one byte a pixel, one after the other. */
struct planes {
    uint8_t *origin;
    ptrdiff_t pitch_bytes, plane_bytes;
};

PORTABLE uint8_t *planes_at(const struct planes *planes, int plane, int x, int y)
{
    return planes->origin + plane * planes->plane_bytes + y * planes->pitch_bytes + x;
}

/* Everything here is built from this, as it is one instruction for a vector of bytes. */
PORTABLE int average_of(int a, int b)
{
    return (a + b + 1) >> 1;
}

/* Around 128. */
PORTABLE int half_difference(int a, int b)
{
    return average_of(a, 255 - b);
}

/* A byte for each colour plane. The luma is close to JPEG's, which keeps it better than colour. */
PORTABLE uint32_t plane_levels(uint32_t pixel)
{
    int red = red_of(pixel), green = green_of(pixel), blue = blue_of(pixel);
    int luma = average_of(green, average_of(red, average_of(green, blue)));
    return pixel_of(half_difference(red, luma), half_difference(blue, luma), luma);
}

PORTABLE int level_in(uint32_t levels, int plane)
{
    return (int)(levels >> 8 * plane & 0xff);
}

PORTABLE void store_plane_levels(uint8_t *to, ptrdiff_t plane_bytes, uint32_t pixel)
{
    uint32_t levels = plane_levels(pixel);
    for (int plane = 0; plane < COLOUR_PLANES; plane++)
        to[plane * plane_bytes] = (uint8_t)level_in(levels, plane);
}

/* The mean of a square block, from those of its quarters. */
PORTABLE int block_mean(int top_left, int top_right, int bottom_left, int bottom_right)
{
    return average_of(average_of(top_left, top_right), average_of(bottom_left, bottom_right));
}

/* A point of the needle, counted from its top left. */
struct needle_point {
    int16_t x, y;
};

/* One term of the loss of shape. It reads the mean of a block, or for a pair of blocks half the
 * difference of their means, and expects that from `low` to `high`. */
struct probe {
    struct needle_point first, second;
    uint8_t plane, low, high;
};

/* Positive above the range, and negative below it. */
PORTABLE int excess_of(int value, int low, int high)
{
    return value - clamp_int(value, low, high);
}

/* Not max(a - b, b - a): ptxas drops the negation when it fuses that with another maximum. */
PORTABLE int distance_between(int a, int b)
{
#ifdef __CUDA_ARCH__
    return (int)__sad(a, b, 0);
#else
    return a > b ? a - b : b - a;
#endif
}

/* The largest excess that counts, so that the product with the gain fits 16 bits. */
PORTABLE int probe_ceiling(int gain)
{
    return min_int(65535 / gain, 255);
}

PORTABLE int probe_term(int excess, int gain)
{
    uint32_t scaled = (uint32_t)(min_int(distance_between(excess, 0), probe_ceiling(gain)) * gain);
    return (int)(scaled * scaled >> 16);
}

PORTABLE int shape_of_sum(int sum)
{
    return min_int(sum >> PROBE_SUM_BITS, LOSS_ALL);
}

/* The largest sum of probes that keeps within that loss. */
PORTABLE int sum_within(int loss)
{
    return loss < LOSS_ALL ? ((loss + 1) << PROBE_SUM_BITS) - 1 : PROBE_SUM_MAX;
}

/* How far a level lies outside those of the other picture's pixel and the ones above and below,
 * each mixed 1:6:1 with its left and right. Hinting moves strokes up and down by as much as a
 * pixel, but only a little to the side. `other` is three rows of three. */
PORTABLE int excess_over(int level, const int *other)
{
    int low = 255, high = 0;
    for (const int *row = other; row < other + 9; row += 3) {
        int mixed = average_of(row[1], average_of(row[1], average_of(row[0], row[2])));
        low = min_int(low, mixed);
        high = max_int(high, mixed);
    }
    return excess_of(level, low, high);
}

/* How strongly one pixel differs, from 0 to 255 for all of the contrast around it. `seen` has the
 * plane_levels of the picture's three rows of three; they count only where the needle is opaque. */
PORTABLE int strength_of(const uint32_t *seen, const struct planes *needle, int x, int y)
{
    if (!*planes_at(needle, PLANE_OPAQUE, x, y))
        return 0;
    int difference = 0, contrast = *planes_at(needle, PLANE_CONTRAST, x, y);
    for (int plane = 0; plane < COLOUR_PLANES; plane++) {
        int ours[9], theirs[9];
        for (int i = 0; i < 9; i++) {
            bool opaque = *planes_at(needle, PLANE_OPAQUE, x + i % 3 - 1, y + i / 3 - 1);
            ours[i] = *planes_at(needle, plane, x + i % 3 - 1, y + i / 3 - 1);
            theirs[i] = opaque ? level_in(seen[i], plane) : ours[i];
        }
        /* A thin stroke that both have exceeds the mix in both, which cancels. */
        int excess = distance_between(excess_over(theirs[4], ours), excess_over(ours[4], theirs));
        /* A stroke that has only moved still counts a little, so that the true row wins. */
        int direct = distance_between(theirs[4], ours[4]);
        int here = clamp_int(excess, average_of(direct, 0), min_int(2 * direct, 255));
        /* JPEG smears the colour of thin strokes. */
        difference = max_int(difference, plane == PLANE_LUMA ? here : here - here / 8);
        contrast = max_int(contrast, max_int(max_int(theirs[1], theirs[4]), theirs[7]) -
                                         min_int(min_int(theirs[1], theirs[4]), theirs[7]));
    }
    return min_int(difference, contrast) * 255 / contrast;
}

/* Of a place that is not equal to the needle, given its strongest pixel. It never falls as either
 * figure rises, so a part of the probes or of the pixels can prove that a place is out. */
PORTABLE int loss_of(int shape, int strength)
{
    int detail = strength * strength * LOSS_WORST_DETAIL / (255 * 255);
    return max_int(shape + detail * max_int(LOSS_SHAPE_ALONE - shape, 0) / LOSS_SHAPE_ALONE, 1);
}

/* The greatest strength that keeps within that loss; -1 if none does. */
PORTABLE int strength_allowed(int shape, int max_loss)
{
    int strength = 255;
    while (strength >= 0 && loss_of(shape, strength) > max_loss)
        strength--;
    return strength;
}

/* Orders places: by loss, and then from the top left. */
PORTABLE uint64_t rank_of(int loss, int x, int y)
{
    return (uint64_t)loss << 32 | (uint64_t)y << 16 | (uint64_t)x;
}

PORTABLE int rank_loss(uint64_t rank)
{
    return (int)(rank >> 32 & 0xffff);
}

PORTABLE int rank_x(uint64_t rank)
{
    return (int)(rank & 0xffff);
}

PORTABLE int rank_y(uint64_t rank)
{
    return (int)(rank >> 16 & 0xffff);
}

PORTABLE uint64_t *cell_of(const struct cells *cells, int x, int y)
{
    return &cells->best[y / cells->height * cells->columns + x / cells->width];
}

/* The most that a place may lose and still become the best of its cell; -1 if it cannot. */
PORTABLE int loss_allowed(uint64_t best, int max_loss, int x, int y)
{
    int loss = rank_loss(best);
    return min_int(rank_of(loss, x, y) < best ? loss : loss - 1, max_loss);
}
