#include "codec/needle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codec/needle_probes.h"

#define LEAST_CONTRAST 64 /* so that noise on a plain surface is no detail */

#define COLOUR_HASH_BITS 12
#define NO_SPOT UINT64_MAX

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

static void take_larger(uint8_t *restrict to, const uint8_t *a, const uint8_t *b, ptrdiff_t size)
{
    FOR_EACH_BYTE(i, size)
    to[i] = a[i] > b[i] ? a[i] : b[i];
}

/* Each byte becomes the largest opaque level in the square that has its top left there. */
static void find_peaks(uint8_t *restrict peaks, uint8_t *restrict spare, const uint8_t *levels,
                       uint8_t flip, const struct planes *planes)
{
    static const int steps[] = {1, 2, 4, 2 * NEEDLE_MARGIN - 7};
    const uint8_t *opaque = planes_at(planes, PLANE_OPAQUE, -NEEDLE_MARGIN, -NEEDLE_MARGIN);
    ptrdiff_t size = planes->plane_bytes;
    FOR_EACH_BYTE(i, size)
    peaks[i] = (levels[i] ^ flip) & opaque[i];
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

static int compare_keys(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

void sort_ascending(uint64_t *keys, size_t count)
{
    qsort(keys, count, sizeof *keys, compare_keys);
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

/* How often a pixel's colour is in the needle, above its index. A hole gives NO_SPOT. */
static uint64_t spot_key(const struct needle *needle, const uint32_t *counts, int index)
{
    uint32_t pixel = needle_row(needle, 0)[index];
    return pixel == NEEDLE_HOLE ? NO_SPOT : (uint64_t)counts[colour_hash(pixel)] << 32 | index;
}

static uint64_t rarest_in(const struct needle *needle, const uint32_t *counts, int first, int end)
{
    uint64_t rarest = NO_SPOT;
    for (int i = first; i < end; i++) {
        uint64_t key = spot_key(needle, counts, i);
        rarest = key < rarest ? key : rarest;
    }
    return rarest;
}

/* The rarest pixel of each of the rows in which those are rarest. */
static void choose_row_spots(struct needle *needle, const uint32_t *counts)
{
    uint64_t keys[NEEDLE_ROW_SPOTS], least_sum = NO_SPOT >> 32;
    for (int i = 0; i < NEEDLE_ROW_SPOTS; i++) {
        keys[i] = NO_SPOT;
        needle->row_spots[i] = needle->spots[0];
    }
    for (int y = 0; y < needle->height; y++) {
        keys[y % NEEDLE_ROW_SPOTS] =
            rarest_in(needle, counts, y * needle->width, (y + 1) * needle->width);
        uint64_t sum = 0;
        for (int i = 0; i < NEEDLE_ROW_SPOTS; i++)
            sum += keys[i] >> 32;
        if (sum >= least_sum)
            continue;
        least_sum = sum;
        for (int i = 0; i < NEEDLE_ROW_SPOTS; i++)
            needle->row_spots[i] = spot_at(needle, (uint32_t)keys[(y + 1 + i) % NEEDLE_ROW_SPOTS]);
    }
}

/* What is rare in the needle is likely to be rare around it. So these are the rarest pixel of each
 * stretch, rarest first. The second is the commonest, for surfaces that have the rare colour. */
static void choose_spots(struct needle *needle)
{
    const uint32_t *pixels = needle_row(needle, 0);
    int total = needle->width * needle->height, stretch = divide_up(total, NEEDLE_MAX_SPOTS - 1);
    uint32_t counts[1 << COLOUR_HASH_BITS] = {0}, most = 0;
    int commonest = 0, count = 0;
    for (int i = 0; i < total; i++) {
        if (pixels[i] != NEEDLE_HOLE && ++counts[colour_hash(pixels[i])] > most) {
            most++;
            commonest = i;
        }
    }
    uint64_t order[NEEDLE_MAX_SPOTS];
    for (int first = 0; first < total; first += stretch) {
        order[count] = rarest_in(needle, counts, first, min_int(first + stretch, total));
        count += order[count] != NO_SPOT;
    }
    sort_ascending(order, (size_t)count);
    for (int i = 0; i < count; i++) {
        needle->spots[needle->spot_count++] = spot_at(needle, (uint32_t)order[i]);
        if (i == 0)
            needle->spots[needle->spot_count++] = spot_at(needle, (uint32_t)commonest);
    }
    choose_row_spots(needle, counts);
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
    needle_choose_probes(needle, scratch, opaque_count);
    choose_spots(needle);
    return 0;
}

int needle_new(struct needle **out, const struct pixels *from, struct error *err)
{
    struct planes scratch = {NULL, needle_pitch_bytes(from->width),
                             needle_plane_bytes(from->width, from->height + NEEDLE_MARGIN)};
    scratch.origin = calloc(PROBE_SCRATCH_PLANES, (size_t)scratch.plane_bytes);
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
