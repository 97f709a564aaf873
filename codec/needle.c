#include "codec/needle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_CONTRAST 64 /* so that noise on a plain surface is no detail */

#define MAX_BLOCKS (2 * NEEDLE_LUMA_PAIRS)
#define USUAL_BLOCK_BITS 2 /* smaller blocks would feel hinting */
#define PROBE_SLACK 1
#define WEIGHT_SLACK_PART 6 /* hinting makes strokes darker or lighter by about this part */
#define PAIR_LEAST_ENERGY 4 /* added for each pair, as a plain needle has none */
#define COLOUR_RANGE 80     /* a needle that is so many levels off has lost everything */

/* Blocks have this plane beside the colours. As means round up, it is 0 only where no hole is. */
#define PLANE_HOLES PLANE_OPAQUE
#define BLOCK_PLANES (PLANE_HOLES + 1)

#define COLOUR_HASH_BITS 12

/* Returns how many are opaque. */
static int64_t take_pixels(struct needle *needle, const struct pixels *from)
{
    struct planes planes = needle_planes(needle);
    int64_t count = 0;
    for (int y = 0; y < from->height; y++) {
        const uint32_t *row = pixels_row(from, y);
        uint32_t *to = (uint32_t *)needle_row(needle, y);
        uint8_t *levels = planes_at(&planes, 0, 0, y);
        for (int x = 0, width = from->width; x < width; x++) {
            bool opaque = row[x] >> 24 == 255;
            to[x] = opaque ? pixel_clean(row[x], from->order) : NEEDLE_HOLE;
            store_plane_levels(levels + x, planes.plane_bytes, to[x]);
            levels[PLANE_OPAQUE * planes.plane_bytes + x] = opaque ? 255 : 0;
            count += opaque;
        }
    }
    return count;
}

/* So that the edge of a hole, or of the needle, is not an edge in the picture. */
static void fill_borders(const struct needle *needle)
{
    struct planes planes = needle_planes(needle);
    ptrdiff_t down = planes.pitch_bytes;
    const ptrdiff_t around[] = {-down, down, -1, 1, -down - 1, -down + 1, down - 1, down + 1};
    for (int y = -1; y <= needle->height; y++) {
        for (int x = -1; x <= needle->width; x++) {
            const uint8_t *opaque = planes_at(&planes, PLANE_OPAQUE, x, y);
            for (size_t i = 0; !*opaque && i < COUNT_OF(around); i++) {
                if (!opaque[around[i]])
                    continue;
                for (int plane = 0; plane < COLOUR_PLANES; plane++)
                    *planes_at(&planes, plane, x, y) = planes_at(&planes, plane, x, y)[around[i]];
                break;
            }
        }
    }
}

/* The loops over whole planes go by chunks, which lets the compiler use vectors. */
#define FOR_EACH_BYTE(i, size)                                                                     \
    for (ptrdiff_t chunk = 0; chunk < (size); chunk += PLANE_CHUNK)                                \
        for (ptrdiff_t lane = 0, i = chunk; lane < PLANE_CHUNK; lane++, (i)++)

static void take_flipped(uint8_t *restrict to, const uint8_t *from, uint8_t flip, ptrdiff_t size)
{
    FOR_EACH_BYTE(i, size) to[i] = from[i] ^ flip;
}

static void take_larger(uint8_t *restrict to, const uint8_t *a, const uint8_t *b, ptrdiff_t size)
{
    FOR_EACH_BYTE(i, size) to[i] = a[i] > b[i] ? a[i] : b[i];
}

/* Each byte becomes the largest opaque level in the square that has its top left there. */
static void find_peaks(uint8_t *restrict peaks, uint8_t *restrict spare, const uint8_t *levels,
                       uint8_t flip, const struct planes *planes)
{
    static const int steps[] = {1, 2, 4, 2 * NEEDLE_MARGIN - 7};
    const uint8_t *opaque = planes_at(planes, PLANE_OPAQUE, -NEEDLE_MARGIN, -NEEDLE_MARGIN);
    ptrdiff_t size = planes->plane_bytes;
    FOR_EACH_BYTE(i, size) peaks[i] = (levels[i] ^ flip) & opaque[i];
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        take_larger(spare, peaks, peaks + steps[i], size);
        take_larger(peaks, spare, spare + steps[i] * planes->pitch_bytes, size);
    }
}

static void raise_contrast(uint8_t *restrict contrast, const uint8_t *highest,
                           const uint8_t *lowest_flipped, ptrdiff_t size)
{
    FOR_EACH_BYTE(i, size)
    {
        uint8_t range = (uint8_t)(highest[i] - (255 - lowest_flipped[i]));
        contrast[i] = range > contrast[i] ? range : contrast[i];
    }
}

/* `scratch` is three zeroed planes, each with spare rows after it. */
static void measure_contrast(const struct needle *needle, const struct planes *scratch)
{
    struct planes planes = needle_planes(needle);
    uint8_t *highest = planes_at(scratch, 0, 0, 0), *lowest = planes_at(scratch, 1, 0, 0),
            *spare = planes_at(scratch, 2, 0, 0);
    uint8_t *contrast = planes_at(&planes, PLANE_CONTRAST, 0, 0);
    ptrdiff_t size = needle->height * planes.pitch_bytes;
    memset(contrast, LEAST_CONTRAST, (size_t)size);
    for (int plane = 0; plane < COLOUR_PLANES; plane++) {
        const uint8_t *levels = planes_at(&planes, plane, -NEEDLE_MARGIN, -NEEDLE_MARGIN);
        find_peaks(highest, spare, levels, 0, &planes);
        find_peaks(lowest, spare, levels, 255, &planes);
        raise_contrast(contrast, highest, lowest, size);
    }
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

static int compare_keys(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

void sort_ascending(uint64_t *keys, size_t count)
{
    qsort(keys, count, sizeof *keys, compare_keys);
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
static void choose_probes(struct needle *needle, const struct planes *scratch, int64_t opaque_count)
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

static uint32_t colour_hash(uint32_t pixel)
{
    return pixel * 0x9e3779b1U >> (32 - COLOUR_HASH_BITS);
}

static struct spot spot_at(const struct needle *needle, uint32_t index)
{
    return (struct spot){{(int16_t)(index % needle->width), (int16_t)(index / needle->width)},
                         needle_row(needle, 0)[index]};
}

/* What is rare in the needle is likely to be rare around it. So these are the rarest pixel of each
 * stretch, rarest first. The second is the commonest, for surfaces that have the rare colour. */
static void choose_spots(struct needle *needle)
{
    const uint32_t *pixels = needle_row(needle, 0);
    int total = needle->width * needle->height, stretch = divide_up(total, NEEDLE_MAX_SPOTS - 1);
    uint32_t counts[1 << COLOUR_HASH_BITS] = {0};
    for (int i = 0; i < total; i++)
        counts[colour_hash(pixels[i])] += pixels[i] != NEEDLE_HOLE;
    uint64_t order[NEEDLE_MAX_SPOTS], commonest = 0;
    int count = 0;
    for (int first = 0; first < total; first += stretch) {
        uint64_t rarest = UINT64_MAX;
        for (int i = first; i < min_int(first + stretch, total); i++) {
            if (pixels[i] == NEEDLE_HOLE)
                continue;
            uint64_t key = (uint64_t)counts[colour_hash(pixels[i])] << 32 | i;
            rarest = key < rarest ? key : rarest;
            commonest = key > commonest ? key : commonest;
        }
        if (rarest < UINT64_MAX)
            order[count++] = rarest;
    }
    sort_ascending(order, (size_t)count);
    for (int i = 0; i < count; i++) {
        needle->spots[needle->spot_count++] = spot_at(needle, (uint32_t)order[i]);
        if (i == 0)
            needle->spots[needle->spot_count++] = spot_at(needle, (uint32_t)commonest);
    }
}

static int prepare(struct needle *needle, const struct pixels *from, const struct planes *scratch,
                   struct error *err)
{
    needle->width = from->width;
    needle->height = from->height;
    int64_t opaque_count = take_pixels(needle, from);
    needle->has_holes = opaque_count < (int64_t)from->width * from->height;
    if (opaque_count == 0)
        return error_set(err, FAULT_INVALID,
                         "the picture has no pixel that is wholly opaque, so nothing to look for");
    fill_borders(needle);
    measure_contrast(needle, scratch);
    choose_probes(needle, scratch, opaque_count);
    choose_spots(needle);
    return 0;
}

int needle_new(struct needle **out, const struct pixels *from, struct error *err)
{
    struct planes scratch = {NULL, needle_pitch_bytes(from->width),
                             needle_plane_bytes(from->width, from->height + NEEDLE_MARGIN)};
    scratch.origin = calloc((size_t)2 * BLOCK_PLANES, (size_t)scratch.plane_bytes);
    struct needle *needle = calloc(1, needle_bytes(from->width, from->height));
    int status =
        needle && scratch.origin ? prepare(needle, from, &scratch, err) : error_no_memory(err);
    free(scratch.origin);
    if (status < 0)
        free(needle);
    else
        *out = needle;
    return status;
}

int needle_max_loss(double min_score)
{
    int loss = (int)lround((1 - min_score) * LOSS_ALL);
    return score_of_loss(loss) < min_score ? loss - 1 : loss;
}
