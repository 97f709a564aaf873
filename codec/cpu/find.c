/* Finds a needle, and scores one, on the calling thread. The probes of the shape rule out nearly
 * all places, a chunk at a time, and only the rest are compared pixel by pixel. */
#include <string.h>

#include "base/clock.h"
#include "codec/cpu/cpu_engine.h"

#define BAND_ROWS 96               /* of places, whose planes are made together */
#define PIXELS_PER_CLOCK (1 << 16) /* compared between two looks at the clock */
#define PLACE_OVERHEAD_PIXELS 256

/* The planes of a part of the picture, and the probes as offsets into them. */
struct band {
    struct rect area;
    struct planes levels, means;
    bool has_chroma; /* among the means */
    struct placed_probe probes[NEEDLE_MAX_PROBES];
};

struct finder {
    const struct cpu_kernels *kernels;
    const struct find_request *request;
    struct planes wanted;
    struct band band;
    struct placed_spot spots[1 + NEEDLE_MAX_SPOTS]; /* the first is that of the row */
    int64_t until_us, pixels_since_clock;
    /* Where the last place failed. Its neighbour is likely to fail there too. */
    int unequal_row, strong_x, strong_y;
};

static void place_probes(struct band *band, const struct needle *needle)
{
    const struct planes *means = &band->means;
    for (int i = 0; i < needle->probe_count; i++) {
        const struct probe *probe = &needle->probes[i];
        const uint8_t *first = planes_at(means, probe->plane, probe->first.x, probe->first.y),
                      *second = planes_at(means, probe->plane, probe->second.x, probe->second.y);
        band->probes[i] = (struct placed_probe){
            (int32_t)(first - means->origin), (int32_t)(second - means->origin),
            probe->low * 0x01010101U, probe->high * 0x01010101U};
    }
}

/* Makes the means of all blocks whose last row is `y`, each size in the place of the one before. */
static void make_means(const struct cpu_kernels *kernels, const struct band *band, int plane, int y,
                       int block_bits)
{
    const struct planes *from = &band->levels;
    for (int side = 1; side < 1 << block_bits && 2 * side - 1 <= y; side *= 2) {
        int top = y - (2 * side - 1);
        kernels->means_row(planes_at(&band->means, plane, 0, top), planes_at(from, plane, 0, top),
                           planes_at(from, plane, 0, top + side), side,
                           band->area.width - (2 * side - 1));
        from = &band->means;
    }
}

/* In most bands the luma rules out every place, so the other means wait until one is left. */
static void add_chroma(const struct cpu_kernels *kernels, struct band *band, int block_bits)
{
    for (int plane = PLANE_LUMA + 1; plane < COLOUR_PLANES; plane++)
        for (int y = 0; y < band->area.height; y++)
            make_means(kernels, band, plane, y, block_bits);
    band->has_chroma = true;
}

/* The kernels read a chunk past the end of a row, and a pixel around the area, to no effect. */
static int make_band(struct cpu_engine *cpu, struct band *band, const struct pixels *picture,
                     const struct needle *needle, struct error *err)
{
    ptrdiff_t pitch_bytes =
                  (ptrdiff_t)(divide_up(band->area.width, CACHE_LINE_BYTES) + 1) * CACHE_LINE_BYTES,
              plane_bytes = pitch_bytes * (band->area.height + 2);
    size_t size = (size_t)(plane_bytes * 2 * COLOUR_PLANES) + (size_t)2 * CACHE_LINE_BYTES;
    int status = bytes_reserve(&cpu->tables, size, err);
    if (status < 0)
        return status;
    uint8_t *start = cpu->tables.data + 1;
    start += -(uintptr_t)start % CACHE_LINE_BYTES;
    band->means = band->levels = (struct planes){start + pitch_bytes, pitch_bytes, plane_bytes};
    if (needle->block_bits > 0)
        band->means.origin += COLOUR_PLANES * plane_bytes;
    struct pixels part = pixels_crop(picture, band->area);
    for (int y = 0; y < part.height; y++) {
        cpu->kernels.planes_row(planes_at(&band->levels, 0, 0, y), plane_bytes,
                                pixels_row(&part, y), part.width);
        make_means(&cpu->kernels, band, PLANE_LUMA, y, needle->block_bits);
    }
    band->has_chroma = false;
    place_probes(band, needle);
    return 0;
}

static struct shape_row shape_row_of(const struct band *band, const struct needle *needle, int y,
                                     int max_loss)
{
    return (struct shape_row){planes_at(&band->means, 0, 0, y - band->area.y),
                              band->probes,
                              band->has_chroma ? needle->pair_count : needle->luma_pair_count,
                              band->has_chroma ? needle->probe_count : needle->luma_pair_count,
                              needle->pair_gain,
                              needle->colour_gain,
                              sum_within(max_loss)};
}

static bool row_is_equal(const struct needle *needle, const uint32_t *seen, int y)
{
    const uint32_t *wanted = needle_row(needle, y);
    if (!needle->has_holes)
        return memcmp(seen, wanted, (size_t)needle->width * 4) == 0;
    int x = 0;
    while (x < needle->width && !needle_pixel_differs(wanted[x], seen[x]))
        x++;
    return x == needle->width;
}

static bool is_equal(struct finder *finder, int x, int y)
{
    const struct needle *needle = finder->request->needle;
    for (int rows = 0, row = finder->unequal_row; rows < needle->height; rows++) {
        finder->pixels_since_clock += needle->width;
        if (!row_is_equal(needle, pixels_row(&finder->request->picture, y + row) + x, row)) {
            finder->unequal_row = row;
            return false;
        }
        row = row + 1 < needle->height ? row + 1 : 0;
    }
    return true;
}

/* The loss of a place that is not equal; or any that is above `allowed`, if it is. */
static int loss_with_detail(struct finder *finder, int x, int y, int shape, int allowed)
{
    const struct needle *needle = finder->request->needle;
    int loss = loss_of(shape, 0), worst = min_int(loss_of(shape, 255), allowed + 1);
    if (loss >= worst)
        return loss;
    struct planes seen = finder->band.levels;
    seen.origin = planes_at(&seen, 0, x - finder->band.area.x, y - finder->band.area.y);
    int chunks = divide_up(needle->width, PLANE_CHUNK) * needle->height;
    for (int at_x = finder->strong_x, at_y = finder->strong_y; chunks > 0 && loss < worst;
         chunks--) {
        uint8_t strengths[PLANE_CHUNK];
        int here = loss_of(
            shape, finder->kernels->strengths(strengths, &seen, &finder->wanted, at_x, at_y));
        finder->pixels_since_clock += PLANE_CHUNK;
        if (here > loss) {
            loss = here;
            finder->strong_x = at_x;
            finder->strong_y = at_y;
        }
        at_x += PLANE_CHUNK;
        if (at_x >= needle->width) {
            at_x = 0;
            at_y = at_y + 1 < needle->height ? at_y + 1 : 0;
        }
    }
    return loss;
}

static void judge(struct finder *finder, int x, int y, int shape)
{
    uint64_t *best = cell_of(&finder->request->cells, x, y);
    int allowed = loss_allowed(*best, finder->request->max_loss, x, y);
    finder->pixels_since_clock += PLACE_OVERHEAD_PIXELS;
    if (shape > allowed)
        return;
    int loss =
        shape == 0 && is_equal(finder, x, y) ? 0 : loss_with_detail(finder, x, y, shape, allowed);
    if (loss <= allowed)
        *best = rank_of(loss, x, y);
}

static bool is_late(struct finder *finder)
{
    if (finder->pixels_since_clock < PIXELS_PER_CLOCK)
        return false;
    finder->pixels_since_clock = 0;
    return clock_now_us() >= finder->until_us;
}

/* Passes over the cells that no place from here on can win, as on a plain surface. */
static int next_open_place(const struct find_request *request, int x, int end, int y)
{
    while (x < end && loss_allowed(*cell_of(&request->cells, x, y), request->max_loss, x, y) < 0)
        x += request->cells.width - x % request->cells.width;
    return min_int(x, end);
}

static struct placed_spot place_spot(const struct pixels *picture, struct spot spot)
{
    return (struct placed_spot){spot.at.y * (picture->pitch_bytes / 4) + spot.at.x, spot.pixel};
}

/* These two return how far they have come: to `end`, unless time has run out. */
static int find_in_row_exactly(struct finder *finder, int x, int end, int y)
{
    const struct find_request *request = finder->request;
    const uint32_t *row = pixels_row(&request->picture, y);
    finder->spots[0] = place_spot(
        &request->picture, request->needle->row_spots[NEEDLE_ROW_SPOTS - 1 - y % NEEDLE_ROW_SPOTS]);
    finder->pixels_since_clock += end - x;
    while ((x = next_open_place(request, x, end, y)) < end) {
        x += finder->kernels->find_spots(row + x, end - x, finder->spots,
                                         1 + request->needle->spot_count);
        if (x == end)
            break;
        judge(finder, x++, y, 0);
        if (is_late(finder))
            break;
    }
    return x;
}

static int find_in_row(struct finder *finder, int x, int end, int y)
{
    const struct find_request *request = finder->request;
    int left = finder->band.area.x, max_loss = 0;
    for (const uint64_t *best = cell_of(&request->cells, x, y),
                        *last = cell_of(&request->cells, end - 1, y);
         best <= last; best++)
        max_loss = max_int(max_loss, min_int(rank_loss(*best), request->max_loss));
    struct shape_row row = shape_row_of(&finder->band, request->needle, y, max_loss);
    finder->pixels_since_clock += (int64_t)8 * (end - x);
    while ((x = next_open_place(request, x, end, y)) < end) {
        uint16_t sums[PLANE_CHUNK];
        x = left + finder->kernels->find_shape(&row, x - left, end - left, sums);
        if (x < end && !finder->band.has_chroma) {
            add_chroma(finder->kernels, &finder->band, request->needle->block_bits);
            row = shape_row_of(&finder->band, request->needle, y, max_loss);
            continue;
        }
        for (int lane = 0; lane < PLANE_CHUNK && x < end; lane++, x++) {
            if (sums[lane] > row.max_sum)
                continue;
            judge(finder, x, y, shape_of_sum(sums[lane]));
            if (is_late(finder))
                return x + 1;
        }
    }
    return end;
}

/* Makes the planes for the places from that row on. A call that has had to make them works at least
 * as long again, or one with a large needle might do little else. */
static int advance_band(struct cpu_engine *cpu, struct finder *finder, int y, bool is_first,
                        struct error *err)
{
    const struct find_request *request = finder->request;
    const struct needle *needle = request->needle;
    struct rect places = request->places;
    int rows = min_int(max_int(BAND_ROWS, needle->height), places.y + places.height - y);
    finder->band.area =
        (struct rect){places.x, y, places.width + needle->width - 1, rows + needle->height - 1};
    int64_t began_us = clock_now_us();
    int status = make_band(cpu, &finder->band, &request->picture, needle, err);
    if (is_first)
        finder->until_us = later_us(finder->until_us, 2 * clock_now_us() - began_us);
    return status;
}

int cpu_find(struct engine *engine, const struct find_request *request, int *done,
             struct error *err)
{
    struct cpu_engine *cpu = cpu_engine_of(engine);
    const struct needle *needle = request->needle;
    struct finder finder = {&cpu->kernels, request, needle_planes(needle),
                            .until_us = request->until_us};
    for (int i = 0; i < needle->spot_count; i++)
        finder.spots[1 + i] = place_spot(&request->picture, needle->spots[i]);
    struct rect places = request->places;
    const struct rect *area = &finder.band.area;
    for (int before = *done; *done < places.width * places.height;) {
        int x = places.x + *done % places.width, y = places.y + *done / places.width;
        int end = places.x + places.width;
        if (request->max_loss > 0 && y + needle->height > area->y + area->height) {
            int status = advance_band(cpu, &finder, y, *done == before, err);
            if (status < 0)
                return status;
        }
        int reached = request->max_loss > 0 ? find_in_row(&finder, x, end, y)
                                            : find_in_row_exactly(&finder, x, end, y);
        *done += reached - x;
        if (reached < end || is_late(&finder))
            break;
    }
    return 0;
}

int cpu_score(struct engine *engine, const struct score_request *request, int *loss,
              struct error *err)
{
    struct cpu_engine *cpu = cpu_engine_of(engine);
    const struct needle *needle = request->needle;
    struct band band = {pixels_bounds(&request->picture)};
    int status = make_band(cpu, &band, &request->picture, needle, err);
    if (status < 0)
        return status;
    add_chroma(&cpu->kernels, &band, needle->block_bits);
    uint16_t sums[PLANE_CHUNK];
    struct shape_row row = shape_row_of(&band, needle, 0, LOSS_ALL);
    cpu->kernels.find_shape(&row, 0, 1, sums);
    int shape = shape_of_sum(sums[0]), strongest = 0;
    int forgivable = strength_allowed(shape, request->max_loss);
    struct planes wanted = needle_planes(needle);
    bool equal = true;
    for (int y = 0; y < needle->height; y++) {
        uint32_t *marks = pixels_row(&request->forgiven, y);
        const uint32_t *seen = pixels_row(&request->picture, y), *ours = needle_row(needle, y);
        for (int x = 0; x < needle->width; x += PLANE_CHUNK) {
            int count = min_int(PLANE_CHUNK, needle->width - x);
            uint8_t strengths[PLANE_CHUNK];
            memset(marks + x, 1, (size_t)count * 4);
            if (memcmp(seen + x, ours + x, (size_t)count * 4) == 0)
                continue;
            strongest =
                max_int(strongest, cpu->kernels.strengths(strengths, &band.levels, &wanted, x, y));
            for (int i = 0; i < count; i++) {
                bool differs = needle_pixel_differs(ours[x + i], seen[x + i]);
                marks[x + i] = !differs || strengths[i] <= forgivable;
                equal &= !differs;
            }
        }
    }
    *loss = equal ? 0 : loss_of(shape, strongest);
    return 0;
}
