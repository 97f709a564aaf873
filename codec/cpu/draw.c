/* Copies, scales and grays pictures, one row of tiles to a job. */
#include <string.h>

#include "codec/cpu/cpu_engine.h"

#define MAX_COLUMNS (PICTURE_MAX_SIDE / TILE_SIDE + 1)
#define SCALED_PIECE_TILES 8 /* while so many are scaled, their old pixels are fetched */
#define FETCH_AHEAD_ROWS 2

/* The two commonest ratios have kernels of their own, which give the same pixels. */
enum scaling {
    SCALING_NONE,
    SCALING_HALF,
    SCALING_TWO_THIRDS,
    SCALING_ANY,
};

struct draw_job {
    const struct cpu_kernels *kernels;
    const struct drawing *drawing;
    enum scaling scaling;
    bool past_cache;
    struct area_axis across, down;
    int unit_down;
    struct row_mix row_mix; /* for the whole width, with no columns yet */
};

struct draw_scratch {
    uint32_t row[PICTURE_MAX_SIDE + 1], gray_row[PICTURE_MAX_SIDE + 1];
    int same_since[MAX_COLUMNS]; /* under each tile, the source row that those so far repeat */
    uint16_t columns[(2 * PICTURE_MAX_SIDE + 2) * 4]; /* zero weights may reach past the row */
    int16_t column_weights[PICTURE_MAX_SIDE + 1];
};

static int build_row_mix(struct cpu_engine *cpu, struct draw_job *job, struct error *err)
{
    int width = job->drawing->to.width, groups = divide_up(width, 8), taps = 1;
    for (int x = 0; x < width; x++)
        taps = max_int(taps, area_end(job->across, x) - area_first(job->across, x));
    int pairs = divide_up(taps, 2);
    size_t weights_bytes = (size_t)groups * (size_t)pairs * sizeof(struct mix_weights);
    size_t firsts_bytes = ((size_t)groups * 8 + 1) * sizeof(int32_t);
    int status = bytes_reserve(&cpu->tables, weights_bytes + firsts_bytes, err);
    if (status < 0)
        return status;
    memset(cpu->tables.data, 0, weights_bytes + firsts_bytes);
    struct mix_weights *weights = (struct mix_weights *)cpu->tables.data;
    int32_t *firsts = (int32_t *)(cpu->tables.data + weights_bytes);
    for (int x = 0; x < width; x++) {
        int first = firsts[x] = area_first(job->across, x);
        for (int tap = 0, count = area_end(job->across, x) - first; tap < count; tap++)
            weights[x / 8 * pairs + tap / 2].of[x % 8][tap % 2] =
                (int16_t)area_weight(job->across, x, first + tap);
    }
    job->row_mix = (struct row_mix){
        NULL, firsts, weights, pairs, job->across.reciprocal, area_third_is_next(job->across)};
    return 0;
}

static void mix_part(const struct draw_job *job, struct draw_scratch *scratch, int x, int y,
                     int count)
{
    const struct pixels *from = &job->drawing->from;
    int top = area_first(job->down, y), rows = area_end(job->down, y) - top;
    for (int i = 0; i < rows; i++)
        scratch->column_weights[i] = (int16_t)area_weight(job->down, y, top + i);
    int left = job->row_mix.firsts[x];
    struct column_mix columns = {(const uint8_t *)(pixels_row(from, top) + left),
                                 from->pitch_bytes,
                                 scratch->column_weights,
                                 rows,
                                 job->down.reciprocal,
                                 job->unit_down};
    job->kernels->mix_columns(&scratch->columns[4 * left], &columns,
                              area_end(job->across, x + count - 1) - left);

    struct row_mix row = job->row_mix;
    row.columns = scratch->columns;
    row.upcoming = pixels_row(from, min_int(top + rows + 1, from->height - 1));
    row.firsts += x;
    row.weights += x / 8 * row.pairs;
    job->kernels->mix_row(scratch->row + x, &row, count);
}

/* The source pixels under a tile's part of a result row that were not under the row above. */
static struct rect added_under(const struct draw_job *job, int tile, int top, int end)
{
    int x = tile * TILE_SIDE, left = job->row_mix.firsts[x];
    int right = x + TILE_SIDE < job->drawing->to.width ? job->row_mix.firsts[x + TILE_SIDE] + 1
                                                       : job->drawing->from.width;
    return (struct rect){left, top, right - left, end - top};
}

/* The last row of `part` that differs from the one above it, or else `otherwise`. */
static int last_new_row(const struct pixels *from, struct rect part, int otherwise)
{
    for (int y = part.y + part.height - 1; y >= part.y; y--) {
        if (memcmp(pixels_row(from, y) + part.x, pixels_row(from, y - 1) + part.x,
                   (size_t)part.width * 4) != 0)
            return y;
    }
    return otherwise;
}

/* GCC drops a call that only fetches, unless it is inlined first. */
ALWAYS_INLINE void fetch_below(const struct pixels *from, struct rect part)
{
    int top = part.y + FETCH_AHEAD_ROWS, end = min_int(top + part.height, from->height);
    for (int y = top; y < end; y++) {
        for (int x = 0; x < part.width; x += CACHE_LINE_BYTES / 4)
            __builtin_prefetch(pixels_row(from, y) + part.x + x);
    }
}

/* Most of a screen repeats the row above, and there scratch->row is right as it stands. */
static void mix_row(const struct draw_job *job, struct draw_scratch *scratch, int y,
                    struct tile_span span)
{
    int width = job->drawing->to.width, first = span.first;
    if (y % TILE_SIDE == 0) {
        for (int tile = span.first; tile < span.end; tile++)
            scratch->same_since[tile] = area_end(job->down, y) - 1;
    } else {
        int first_above = area_first(job->down, y - 1), end_above = area_end(job->down, y - 1);
        int end = area_end(job->down, y), *same_since = scratch->same_since;
        for (int tile = span.first; tile < span.end; tile++) {
            struct rect added = added_under(job, tile, end_above, end);
            same_since[tile] = last_new_row(&job->drawing->from, added, same_since[tile]);
            if (same_since[tile] > first_above)
                continue;
            fetch_below(&job->drawing->from, added); /* as the kernels would have */
            if (first < tile)
                mix_part(job, scratch, first * TILE_SIDE, y, (tile - first) * TILE_SIDE);
            first = tile + 1;
        }
    }
    if (first < span.end)
        mix_part(job, scratch, first * TILE_SIDE, y,
                 min_int(span.end * TILE_SIDE, width) - first * TILE_SIDE);
}

/* Returns the row's pixels from the start of the span. */
static const uint32_t *scale_row(const struct draw_job *job, struct draw_scratch *scratch, int y,
                                 struct tile_span span, int count)
{
    const struct pixels *from = &job->drawing->from;
    int x = span.first * TILE_SIDE;
    switch (job->scaling) {
    case SCALING_NONE:
        return pixels_row(from, y) + x;
    case SCALING_HALF:
        job->kernels->halve_row(scratch->row + x, pixels_row(from, 2 * y) + 2 * x,
                                pixels_row(from, 2 * y + 1) + 2 * x, count);
        break;
    case SCALING_TWO_THIRDS:
        job->kernels->two_thirds_row(scratch->row + x,
                                     pixels_row(from, y / 2 * 3 + y % 2 * 2) + x / 2 * 3,
                                     pixels_row(from, y / 2 * 3 + 1) + x / 2 * 3, count);
        break;
    case SCALING_ANY:
        mix_row(job, scratch, y, span);
    }
    return scratch->row + x;
}

static void draw_row(const struct draw_job *job, struct draw_scratch *scratch, int y,
                     struct tile_span span, uint8_t *tile_states)
{
    const struct drawing *drawing = job->drawing;
    int x = span.first * TILE_SIDE;
    uint32_t *to = pixels_row(&drawing->to, y) + x;
    struct row_to_take row = {
        .to = to,
        .against = to,
        .count = min_int(span.end * TILE_SIDE, drawing->to.width) - x,
        .order = drawing->from.order,
        .tile_states = &tile_states[span.first],
        .past_cache = job->past_cache && (uintptr_t)to % CACHE_LINE_BYTES == 0,
    };
    bool fetches = job->scaling != SCALING_NONE && !row.past_cache;
    for (int at = 0; fetches && at < row.count; at += CACHE_LINE_BYTES / 4)
        __builtin_prefetch(to + at);
    row.from = scale_row(job, scratch, y, span, row.count);
    if (drawing->gray) {
        job->kernels->gray_row(scratch->gray_row, row.from, row.count, row.order);
        row.from = scratch->gray_row;
    }
    job->kernels->take_row(&row);
}

static void draw_tile_row(void *context, int tile_row, void *scratch)
{
    const struct draw_job *job = context;
    const struct drawing *drawing = job->drawing;
    int columns = tiles_across(drawing->to.width);
    uint8_t states[MAX_COLUMNS];
    memset(states, drawing->changed ? 0 : TILE_CHANGED, (size_t)columns);
    int step = job->scaling == SCALING_NONE ? columns : SCALED_PIECE_TILES;
    int top = tile_row * TILE_SIDE, bottom = min_int(top + TILE_SIDE, drawing->to.height);
    for (struct tile_span span = {0};
         tile_set_next_span(drawing->wanted, tile_row, columns, &span);) {
        for (int y = top; y < bottom; y++) {
            for (int first = span.first; first < span.end; first += step)
                draw_row(job, scratch, y,
                         (struct tile_span){first, min_int(first + step, span.end)}, states);
        }
    }
    end_stores_past_cache();
    if (drawing->changed)
        memcpy(&drawing->changed->marks[tile_row * columns], states, (size_t)columns);
}

static enum scaling scaling_between(const struct pixels *from, const struct pixels *to)
{
    if (pixels_same_size(from, to))
        return SCALING_NONE;
    if (from->width == 2 * to->width && from->height == 2 * to->height)
        return SCALING_HALF;
    if (2 * from->width == 3 * to->width && 2 * from->height == 3 * to->height)
        return SCALING_TWO_THIRDS;
    return SCALING_ANY;
}

int cpu_draw(struct engine *engine, const struct drawing *drawing, struct error *err)
{
    struct cpu_engine *cpu = cpu_engine_of(engine);
    const struct pixels *from = &drawing->from, *to = &drawing->to;
    struct draw_job job = {
        .kernels = &cpu->kernels,
        .drawing = drawing,
        .scaling = scaling_between(from, to),
        .across = area_axis_for(from->width, to->width),
        .down = area_axis_for(from->height, to->height),
    };
    job.unit_down = area_unit(job.down);
    int status = job.scaling == SCALING_ANY ? build_row_mix(cpu, &job, err) : 0;
    if (status < 0)
        return status;
    int rows = tiles_across(to->height), tiles = rows * tiles_across(to->width);
    int64_t wanted = tile_set_marked(drawing->wanted, tiles);
    int64_t pixels = max_int(from->width * from->height, to->width * to->height) * wanted / tiles;
    job.past_cache = wanted * TILE_PIXELS >= PAST_CACHE_PIXELS;
    struct parallel_jobs jobs = {draw_tile_row, &job, rows, sizeof(struct draw_scratch),
                                 workers_threads_for(cpu->workers, pixels)};
    return workers_run(cpu->workers, &jobs, err);
}

int cpu_blend(struct engine *engine, const struct pixels *to, const struct cursor *cursor,
              struct error *err)
{
    (void)engine;
    (void)err;
    struct rect place = cursor->place, shown = rect_intersect(place, pixels_bounds(to));
    for (int y = shown.y; y < shown.y + shown.height; y++) {
        uint32_t *row = pixels_row(to, y);
        for (int x = shown.x; x < shown.x + shown.width; x++)
            row[x] = blend_pixel(row[x], cursor->argb[(y - place.y) * place.width + x - place.x]);
    }
    return 0;
}

struct yuv_job {
    const struct cpu_kernels *kernels;
    const struct pixels *to;
    const struct yuv_planes *from;
};

static void convert_tile_row(void *context, int tile_row, void *scratch)
{
    (void)scratch;
    const struct yuv_job *job = context;
    struct rect visible = job->from->visible;
    for (int y = tile_row * TILE_SIDE; y < min_int((tile_row + 1) * TILE_SIDE, visible.height);
         y++) {
        struct yuv_row row = yuv_row_of(job->from, visible.y + y);
        job->kernels->yuv_row(pixels_row(job->to, y), &row, visible.x, visible.width);
    }
}

int cpu_convert_yuv(struct engine *engine, const struct pixels *to, const struct yuv_planes *from,
                    struct error *err)
{
    struct cpu_engine *cpu = cpu_engine_of(engine);
    struct yuv_job job = {&cpu->kernels, to, from};
    struct parallel_jobs jobs = {
        convert_tile_row, &job, tiles_across(to->height), 0,
        workers_threads_for(cpu->workers, (int64_t)to->width * to->height)};
    return workers_run(cpu->workers, &jobs, err);
}
