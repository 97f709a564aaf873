#include "codec/needle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_CONTRAST 64 /* so that noise on a plain surface is no detail */

#define MAX_BLOCKS (2 * NEEDLE_MAX_PAIRS)
#define USUAL_BLOCK_BITS 2 /* smaller blocks would feel hinting */
#define PROBE_SLACK 1
#define PAIR_LEAST_ENERGY 4 /* added for each pair, as a plain needle has none */
#define COLOUR_RANGE 80     /* a needle that is so many levels off has lost everything */

#define COLOUR_HASH_BITS 12

static void take_pixels(struct needle *needle, const struct pixels *from, int64_t *opaque_count)
{
    struct planes planes = needle_planes(needle);
    for (int y = 0; y < from->height; y++) {
        const uint32_t *row = pixels_row(from, y);
        uint32_t *to = (uint32_t *)needle_row(needle, y);
        for (int x = 0; x < from->width; x++) {
            bool opaque = row[x] >> 24 == 255;
            to[x] = opaque ? pixel_clean(row[x], from->order) : NEEDLE_HOLE;
            uint32_t levels = plane_levels(to[x]);
            for (int plane = 0; plane < COLOUR_PLANES; plane++)
                *planes_at(&planes, plane, x, y) = (uint8_t)level_in(levels, plane);
            *planes_at(&planes, PLANE_OPAQUE, x, y) = opaque ? 255 : 0;
            *opaque_count += opaque;
        }
    }
    needle->has_holes = *opaque_count < (int64_t)from->width * from->height;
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

static bool is_whole(const uint8_t *opaque, ptrdiff_t right, ptrdiff_t down)
{
    return opaque[0] & opaque[right] & opaque[down] & opaque[down + right];
}

/* Doubles the side of the blocks whose means and opacity `blocks` has at each top left. It does not
 * if too few would be free of holes. */
static bool grow_blocks(const struct planes *blocks, const struct needle *needle, int side,
                        int64_t least_count)
{
    int width = needle->width - 2 * side + 1, height = needle->height - 2 * side + 1;
    ptrdiff_t down = side * blocks->pitch_bytes;
    int64_t count = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            count += is_whole(planes_at(blocks, PLANE_OPAQUE, x, y), side, down);
    if (count < least_count)
        return false;
    for (int y = 0; y < height; y++) {
        for (int plane = 0; plane < COLOUR_PLANES; plane++) {
            uint8_t *mean = planes_at(blocks, plane, 0, y);
            for (const uint8_t *end = mean + width; mean < end; mean++)
                *mean = (uint8_t)block_mean(mean[0], mean[side], mean[down], mean[down + side]);
        }
        uint8_t *opaque = planes_at(blocks, PLANE_OPAQUE, 0, y);
        for (int x = 0; x < width; x++)
            opaque[x] = is_whole(opaque + x, side, down) ? 255 : 0;
    }
    return true;
}

static bool find_block(const struct planes *blocks, struct rect within, struct needle_point *out)
{
    for (int y = within.y; y < within.y + within.height; y++) {
        for (int x = within.x; x < within.x + within.width; x++) {
            *out = (struct needle_point){(int16_t)x, (int16_t)y};
            if (*planes_at(blocks, PLANE_OPAQUE, x, y))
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
                              int value)
{
    return (struct probe){first, second, (uint8_t)plane, (uint8_t)max_int(value - PROBE_SLACK, 0),
                          (uint8_t)min_int(value + PROBE_SLACK, 255)};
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
    for (int i = 0; i < count / 2; i++) {
        uint64_t dark = order[i], light = order[count - 1 - i];
        struct probe probe = probe_for(PLANE_LUMA, points[(uint32_t)light], points[(uint32_t)dark],
                                       half_difference((int)(light >> 32), (int)(dark >> 32)));
        int64_t on_plain = excess_of(half_difference(0, 0), probe.low, probe.high);
        energy += on_plain * on_plain + PAIR_LEAST_ENERGY;
        needle->probes[needle->probe_count++] = probe;
    }
    needle->pair_count = needle->probe_count;
    needle->pair_gain = gain_for(energy);
}

static void add_colours(struct needle *needle, const struct planes *blocks, int64_t opaque_count)
{
    struct needle_point points[NEEDLE_MAX_COLOURS / COLOUR_PLANES + 1];
    int count = choose_blocks(blocks, needle, opaque_count, points, COUNT_OF(points) - 1);
    for (const struct needle_point *point = points; point < points + count; point++)
        for (int plane = 0; plane < COLOUR_PLANES; plane++)
            needle->probes[needle->probe_count++] =
                probe_for(plane, *point, *point, *planes_at(blocks, plane, point->x, point->y));
    needle->colour_gain = gain_for((int64_t)count * COLOUR_RANGE * COLOUR_RANGE);
}

/* `blocks` is scratch for four planes. */
static void choose_probes(struct needle *needle, const struct planes *blocks, int64_t opaque_count)
{
    struct planes planes = needle_planes(needle);
    for (int plane = 0; plane <= PLANE_OPAQUE; plane++)
        memcpy(planes_at(blocks, plane, 0, 0), planes_at(&planes, plane, 0, 0),
               (size_t)(needle->height * planes.pitch_bytes));
    while ((needle->block_bits < USUAL_BLOCK_BITS ||
            (int64_t)MAX_BLOCKS << 2 * needle->block_bits < opaque_count) &&
           grow_blocks(blocks, needle, 1 << needle->block_bits, opaque_count / 4 + 1))
        needle->block_bits++;
    add_pairs(needle, blocks, opaque_count);
    add_colours(needle, blocks, opaque_count);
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
    int64_t opaque_count = 0;
    needle->width = from->width;
    needle->height = from->height;
    take_pixels(needle, from, &opaque_count);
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
    scratch.origin = calloc(PLANE_OPAQUE + 1, (size_t)scratch.plane_bytes);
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
