#include "codec/needle_probes.h"

#include <math.h>
#include <stdlib.h>

#define MAX_BLOCKS (2 * NEEDLE_LUMA_PAIRS)
#define USUAL_BLOCK_BITS 2 /* smaller blocks would feel hinting */
#define PROBE_SLACK 1
#define WEIGHT_SLACK_PART 6 /* hinting makes strokes darker or lighter by about this part */
#define PAIR_LEAST_ENERGY 4 /* added for each pair, as a plain needle has none */
#define COLOUR_RANGE 80     /* a needle that is so many levels off has lost everything */

/* Blocks have this plane beside the colours. As means round up, it is 0 only where no hole is. */
#define PLANE_HOLES PLANE_OPAQUE
#define BLOCK_PLANES (PROBE_SCRATCH_PLANES / 2)

static void take_flipped(uint8_t *restrict to, const uint8_t *from, uint8_t flip, ptrdiff_t size)
{
    FOR_EACH_BYTE(i, size)
    to[i] = from[i] ^ flip;
}

static void take_means(uint8_t *restrict to, const uint8_t *from, int side, ptrdiff_t down,
                       int count)
{
    const uint8_t *right = from + side, *lower = from + down, *lower_right = lower + side;
    FOR_EACH_BYTE(i, count)
    to[i] = (uint8_t)block_mean(from[i], right[i], lower[i], lower_right[i]);
}

/* Makes the means of blocks of twice that side, and counts those that have no hole. */
static int64_t grow_blocks(const struct planes *to, const struct planes *from,
                           const struct needle *needle, int side)
{
    int width = max_int(needle->width - 2 * side + 1, 0);
    int64_t count = 0;
    for (int y = 0; y + 2 * side <= needle->height; y++) {
        for (int plane = 0; plane < BLOCK_PLANES; plane++)
            take_means(planes_at(to, plane, 0, y), planes_at(from, plane, 0, y), side,
                       side * from->pitch_bytes, width);
        count += width;
        for (int x = 0; needle->has_holes && x < width; x++)
            count -= *planes_at(to, PLANE_HOLES, x, y) != 0;
    }
    return count;
}

static bool find_block(const struct planes *blocks, struct rect within, struct needle_point *out)
{
    for (int y = within.y; y < within.y + within.height; y++) {
        for (int x = within.x; x < within.x + within.width; x++) {
            *out = (struct needle_point){(int16_t)x, (int16_t)y};
            if (!*planes_at(blocks, PLANE_HOLES, x, y))
                return true;
        }
    }
    return false;
}

/* A block from each square of a grid. It stops at one too many. */
static int spread_blocks(const struct planes *blocks, const struct needle *needle, int spacing,
                         struct needle_point *out, int most)
{
    int side = 1 << needle->block_bits, count = 0;
    struct rect corners = {0, 0, needle->width - side + 1, needle->height - side + 1};
    for (int y = 0; y < corners.height; y += spacing)
        for (int x = 0; x < corners.width && count <= most; x += spacing)
            count +=
                find_block(blocks, rect_intersect((struct rect){x, y, spacing, spacing}, corners),
                           out + count);
    return count;
}

/* Takes the finest grid that gives at most so many. `out` needs room for one more. */
static int choose_blocks(const struct planes *blocks, const struct needle *needle,
                         int64_t opaque_count, struct needle_point *out, int most)
{
    int spacing = max_int((int)sqrt((double)opaque_count / (4 * most)), 1), count;
    while ((count = spread_blocks(blocks, needle, spacing, out, most)) > most)
        spacing += 1 + spacing / 8;
    return count;
}

static struct probe probe_for(int plane, struct needle_point first, struct needle_point second,
                              int value, int slack)
{
    return (struct probe){first, second, (uint8_t)plane, (uint8_t)max_int(value - slack, 0),
                          (uint8_t)min_int(value + slack, 255)};
}

/* With it, excesses whose squares add up to `energy` lose everything. */
static int gain_for(int64_t energy)
{
    return (int)lround(sqrt(65536.0 * (LOSS_ALL << PROBE_SUM_BITS) / (double)energy));
}

/* Returns the pair's energy: the square of its excess on a plain surface. */
static int add_pair(struct needle *needle, const struct planes *blocks, int plane,
                    struct needle_point first, struct needle_point second)
{
    int plain = half_difference(0, 0),
        value = half_difference(*planes_at(blocks, plane, first.x, first.y),
                                *planes_at(blocks, plane, second.x, second.y));
    struct probe probe = probe_for(plane, first, second, value,
                                   PROBE_SLACK + abs(value - plain) / WEIGHT_SLACK_PART);
    needle->probes[needle->probe_count++] = probe;
    int excess = excess_of(plain, probe.low, probe.high);
    return excess * excess + PAIR_LEAST_ENERGY;
}

/* The darkest block goes with the lightest, and so on inwards. A difference does not change with
 * the brightness of the whole, and on a plain surface the first few already lose enough. */
static void add_pairs(struct needle *needle, const struct planes *blocks, int64_t opaque_count)
{
    struct needle_point points[MAX_BLOCKS + 1];
    uint64_t order[MAX_BLOCKS];
    int count = choose_blocks(blocks, needle, opaque_count, points, MAX_BLOCKS);
    for (int i = 0; i < count; i++)
        order[i] = (uint64_t)*planes_at(blocks, PLANE_LUMA, points[i].x, points[i].y) << 32 | i;
    sort_ascending(order, (size_t)count);
    int64_t energy = PAIR_LEAST_ENERGY;
    for (int plane = 0; plane < COLOUR_PLANES; plane++)
        for (int i = 0; i < count / 2 && (plane == PLANE_LUMA || i < NEEDLE_CHROMA_PAIRS); i++)
            energy += add_pair(needle, blocks, plane, points[(uint32_t)order[count - 1 - i]],
                               points[(uint32_t)order[i]]);
    needle->luma_pair_count = count / 2;
    needle->pair_count = needle->probe_count;
    needle->pair_gain = gain_for(energy);
}

static void add_colours(struct needle *needle, const struct planes *blocks, int64_t opaque_count)
{
    struct needle_point points[NEEDLE_MAX_COLOURS / COLOUR_PLANES + 1];
    int count = choose_blocks(blocks, needle, opaque_count, points, COUNT_OF(points) - 1);
    for (const struct needle_point *point = points; point < points + count; point++)
        for (int plane = 0; plane < COLOUR_PLANES; plane++)
            needle->probes[needle->probe_count++] = probe_for(
                plane, *point, *point, *planes_at(blocks, plane, point->x, point->y), PROBE_SLACK);
    needle->colour_gain = gain_for((int64_t)count * COLOUR_RANGE * COLOUR_RANGE);
}

/* Blocks grow until they cover the needle, unless too few would then be free of holes. */
void needle_choose_probes(struct needle *needle, const struct planes *scratch, int64_t opaque_count)
{
    struct planes planes = needle_planes(needle), sets[2] = {*scratch, *scratch};
    sets[1].origin = planes_at(scratch, BLOCK_PLANES, 0, 0);
    for (int plane = 0; plane < BLOCK_PLANES; plane++)
        take_flipped(planes_at(scratch, plane, 0, 0), planes_at(&planes, plane, 0, 0),
                     plane == PLANE_HOLES ? 255 : 0, needle->height * planes.pitch_bytes);
    int bits = 0;
    while ((bits < USUAL_BLOCK_BITS || (int64_t)MAX_BLOCKS << 2 * bits < opaque_count) &&
           grow_blocks(&sets[(bits + 1) % 2], &sets[bits % 2], needle, 1 << bits) >
               opaque_count / 4)
        bits++;
    needle->block_bits = bits;
    add_pairs(needle, &sets[bits % 2], opaque_count);
    add_colours(needle, &sets[bits % 2], opaque_count);
}
