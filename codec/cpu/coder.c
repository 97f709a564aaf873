/* Codes the pictures of one stream, one strip (some tiles of a row) to a job.
 *
 * Two pictures take turns as the new one and the old one. They differ only in the tiles that the
 * last update changed, so no tile is ever copied twice. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/pages.h"
#include "codec/cpu/cpu_engine.h"
#include "codec/cpu/key_strip.h"
#include "codec/cpu/motion_search.h"

#define SPARE_BYTES 64

/* Where a strip's sections are while it is coded, and where they go in the message. */
struct strip {
    int row;
    struct tile_span span;
    uint8_t *runs, *literals;
    size_t runs_bytes, literals_bytes;
    uint8_t *runs_place, *literals_place;
};

/* The literals start at a fixed place, and the other sections are then put in front of them. */
struct result {
    uint8_t *literals;
    struct coded_tiles tiles;
};

struct coder {
    struct cpu_engine *cpu;
    struct pixels framed[2]; /* with their margins */
    struct pixels now, old;
    struct tile_set changed; /* between the two */
    struct motion_search search;
    struct motion_vector *tile_vectors;
    struct strip *strips;
    int strip_count;
    uint8_t *memory; /* of the strips and the results */
    size_t memory_bytes;
    struct result results[CODER_MAX_IN_FLIGHT];
    int in_flight, oldest, waiting;
};

/* One pass over the strips. */
struct pass {
    struct coder *coder;
    const struct coder_input *input; /* to take in, or NULL */
    const struct tile_set *tiles;    /* to code; NULL for all */
    struct motion_vectors vectors;
    bool uses_old, past_cache;
    uint8_t *literals_in_order; /* on one thread the literals go straight to their place */
};

static int allocate_pictures(struct coder *coder, int width, int height, struct error *err)
{
    struct pixels *pictures[2] = {&coder->now, &coder->old};
    for (int i = 0; i < 2; i++) {
        int status = pixels_allocate_unchecked(
            &coder->framed[i], MARGIN_PIXELS + tiles_across(width) * TILE_SIDE, height + 2, err);
        if (status < 0)
            return status;
        *pictures[i] =
            pixels_crop(&coder->framed[i], (struct rect){MARGIN_PIXELS, 1, width, height});
    }
    return tile_set_resize(&coder->changed, width, height, err);
}

/* All for the worst case. Pages that real pictures never reach cost nothing. */
static int allocate_buffers(struct coder *coder, struct error *err)
{
    int columns = coder->changed.columns, in_row = divide_up(columns, STRIP_MAX_TILES);
    coder->strip_count = coder->changed.rows * in_row;
    size_t tiles = (size_t)coder->changed.count, strip_tiles = (size_t)divide_up(columns, in_row);
    size_t strip_bytes =
        strip_tiles * (TILE_MAX_RUNS_BYTES + TILE_MAX_LITERALS_BYTES) + SPARE_BYTES;
    size_t front_bytes = CODED_HEADROOM_BYTES + tiles * (TILE_RECORD_BYTES + TILE_MAX_RUNS_BYTES);
    size_t result_bytes = front_bytes + tiles * TILE_MAX_LITERALS_BYTES + SPARE_BYTES;
    coder->memory_bytes =
        (size_t)coder->strip_count * strip_bytes + (size_t)coder->in_flight * result_bytes;
    coder->memory = pages_allocate(coder->memory_bytes, false);
    coder->search.anchors = malloc(motion_table_slots(coder->changed.count) * sizeof(uint64_t));
    coder->tile_vectors = calloc(tiles, sizeof *coder->tile_vectors);
    coder->strips = calloc((size_t)coder->strip_count, sizeof *coder->strips);
    if (!coder->memory || !coder->search.anchors || !coder->tile_vectors || !coder->strips)
        return error_no_memory(err);
    uint8_t *at = coder->memory;
    for (int i = 0; i < coder->strip_count; i++, at += strip_bytes)
        coder->strips[i] = (struct strip){
            .row = i / in_row,
            .span = {columns * (i % in_row) / in_row, columns * (i % in_row + 1) / in_row},
            .runs = at,
            .literals = at + strip_tiles * TILE_MAX_RUNS_BYTES};
    for (int i = 0; i < coder->in_flight; i++, at += result_bytes)
        coder->results[i].literals = at + front_bytes;
    return 0;
}

int cpu_coder_new(struct engine *engine, struct coder **out, int width, int height, int in_flight,
                  struct error *err)
{
    int status = pixels_check_size(width, height, err);
    if (status < 0)
        return status;
    struct coder *coder = calloc(1, sizeof *coder);
    if (!coder)
        return error_no_memory(err);
    coder->cpu = cpu_engine_of(engine);
    coder->search.kernels = &coder->cpu->kernels;
    coder->in_flight = in_flight;
    status = allocate_pictures(coder, width, height, err);
    if (status == 0)
        status = allocate_buffers(coder, err);
    if (status < 0) {
        cpu_coder_free(coder);
        return status;
    }
    *out = coder;
    return 0;
}

void cpu_coder_free(struct coder *coder)
{
    if (!coder)
        return;
    pages_free(coder->memory, coder->memory_bytes);
    free(coder->strips);
    free(coder->tile_vectors);
    free(coder->search.anchors);
    tile_set_free(&coder->changed);
    pixels_free(&coder->framed[0]);
    pixels_free(&coder->framed[1]);
    free(coder);
}

static struct rect area_of(const struct coder *coder, int row, struct tile_span span)
{
    struct rect area = {span.first * TILE_SIDE, row * TILE_SIDE,
                        (span.end - span.first) * TILE_SIDE, TILE_SIDE};
    return rect_intersect(area, pixels_bounds(&coder->now));
}

static void take_span(const struct pass *pass, const struct pixels *from, int row,
                      struct tile_span span)
{
    const struct coder *coder = pass->coder;
    struct rect area = area_of(coder, row, span);
    for (int y = area.y; y < area.y + area.height; y++) {
        struct row_to_take taken = {
            pixels_row(&coder->now, y) + area.x,
            pixels_row(from, y) + area.x,
            pixels_row(&coder->old, y) + area.x,
            area.width,
            from->order,
            &coder->changed.marks[row * coder->changed.columns + span.first],
            pass->past_cache};
        coder->cpu->kernels.take_row(&taken);
    }
}

static void take_tile_row(void *context, int row, void *scratch)
{
    (void)scratch;
    const struct pass *pass = context;
    struct coder *coder = pass->coder;
    const struct tile_set *suspect = pass->input->suspect;
    int columns = coder->changed.columns;
    uint8_t *states = &coder->changed.marks[row * columns];
    for (int column = 0; column < columns; column++) {
        states[column] = states[column] ? TILE_STALE : 0;
        if (states[column] && suspect && !suspect->marks[row * columns + column])
            take_span(pass, &coder->old, row, (struct tile_span){column, column + 1});
    }
    for (struct tile_span span = {0}; tile_set_next_span(suspect, row, columns, &span);)
        take_span(pass, &pass->input->pixels, row, span);
    for (int column = 0; column < columns; column++)
        states[column] &= TILE_CHANGED;
    end_stores_past_cache();
}

static void code_taken_strip(const struct pass *pass, const struct strip *strip,
                             struct tile_output *out)
{
    struct coder *coder = pass->coder;
    struct tile_job job = {&coder->now, pass->uses_old ? &coder->old : NULL, &pass->vectors, {0}};
    for (int column = strip->span.first; column < strip->span.end; column++) {
        int i = strip->row * coder->changed.columns + column;
        if (pass->tiles && !pass->tiles->marks[i])
            continue;
        job.tile = tile_rect(i, coder->now.width, coder->now.height);
        coder->cpu->kernels.code_tile(&job, out);
        coder->tile_vectors[i] = out->vector;
    }
}

static void code_strip(void *context, int index, void *scratch)
{
    struct pass *pass = context;
    struct coder *coder = pass->coder;
    struct strip *strip = &coder->strips[index];
    uint8_t *literals = pass->literals_in_order ? pass->literals_in_order : strip->literals;
    struct tile_output out = {.runs = strip->runs, .literals = literals};
    if (pass->input)
        code_key_strip(&coder->cpu->kernels, &pass->input->pixels, &coder->now,
                       area_of(coder, strip->row, strip->span), scratch, &out);
    else
        code_taken_strip(pass, strip, &out);
    strip->runs_bytes = (size_t)(out.runs - strip->runs);
    strip->literals_bytes = (size_t)(out.literals - literals);
    if (pass->literals_in_order)
        pass->literals_in_order = out.literals;
}

static void place_strip(void *context, int index, void *scratch)
{
    (void)scratch;
    const struct pass *pass = context;
    const struct strip *strip = &pass->coder->strips[index];
    memcpy(strip->runs_place, strip->runs, strip->runs_bytes);
    if (!pass->literals_in_order)
        memcpy(strip->literals_place, strip->literals, strip->literals_bytes);
}

static int threads_for(const struct coder *coder, const struct tile_set *tiles)
{
    return workers_threads_for(coder->cpu->workers,
                               (int64_t)tile_set_marked(tiles, coder->changed.count) * TILE_PIXELS);
}

static int run_on_strips(struct pass *pass, job_function *run, int threads, struct error *err)
{
    struct parallel_jobs jobs = {run, pass, pass->coder->strip_count,
                                 pass->input ? sizeof(struct key_scratch) : 0, threads};
    return workers_run(pass->coder->cpu->workers, &jobs, err);
}

static void lay_out(const struct pass *pass, struct result *result)
{
    struct coder *coder = pass->coder;
    struct coded_tiles *tiles = &result->tiles;
    *tiles = (struct coded_tiles){.tile_count =
                                      (size_t)tile_set_marked(pass->tiles, coder->changed.count)};
    for (int i = 0; i < coder->strip_count; i++) {
        coder->strips[i].literals_place = result->literals + tiles->literals_bytes;
        tiles->literals_bytes += coder->strips[i].literals_bytes;
        tiles->runs_bytes += coder->strips[i].runs_bytes;
    }
    tiles->data = result->literals - tiles->runs_bytes - tiles->tile_count * TILE_RECORD_BYTES;
    uint8_t *at = tiles->data;
    for (int i = 0, next = 0; i < coder->changed.count; i++) {
        if (pass->tiles && !pass->tiles->marks[i])
            continue;
        tile_record_write(at, i - next, coder->tile_vectors[i]);
        at += TILE_RECORD_BYTES;
        next = i + 1;
    }
    for (int i = 0; i < coder->strip_count; i++) {
        coder->strips[i].runs_place = at;
        at += coder->strips[i].runs_bytes;
    }
}

static int code_tiles(struct pass *pass, struct error *err)
{
    struct coder *coder = pass->coder;
    assert(coder->waiting < coder->in_flight);
    struct result *result = &coder->results[(coder->oldest + coder->waiting) % coder->in_flight];
    int threads = threads_for(coder, pass->tiles);
    pass->literals_in_order = threads == 1 ? result->literals : NULL;
    int status = run_on_strips(pass, code_strip, threads, err);
    if (status < 0)
        return status;
    lay_out(pass, result);
    coder->waiting++;
    int copiers = workers_threads_for(coder->cpu->workers, (int64_t)result->tiles.literals_bytes);
    return run_on_strips(pass, place_strip, min_int(threads, copiers), err);
}

int cpu_coder_submit(struct coder *coder, const struct coder_input *input, struct error *err)
{
    struct pixels older = coder->old;
    coder->old = coder->now;
    coder->now = older;
    struct pass pass = {.coder = coder, .input = input};
    if (input->key) {
        tile_set_fill(&coder->changed, true);
        memset(coder->tile_vectors, 0, (size_t)coder->changed.count * sizeof *coder->tile_vectors);
        return code_tiles(&pass, err);
    }
    pass.past_cache =
        tile_set_marked(input->suspect, coder->changed.count) >= PAST_CACHE_PIXELS / TILE_PIXELS;
    struct parallel_jobs taking = {take_tile_row, &pass, coder->changed.rows, 0,
                                   threads_for(coder, input->suspect)};
    int status = workers_run(coder->cpu->workers, &taking, err);
    if (status < 0)
        return status;
    pass = (struct pass){.coder = coder, .tiles = &coder->changed, .uses_old = true};
    pass.vectors = motion_search_run(&coder->search, &coder->now, &coder->old, &coder->changed);
    return code_tiles(&pass, err);
}

int cpu_coder_submit_kept(struct coder *coder, const struct tile_set *tiles, struct error *err)
{
    struct pass pass = {.coder = coder, .tiles = tiles};
    return code_tiles(&pass, err);
}

int cpu_coder_collect(struct coder *coder, struct coded_tiles *out, struct error *err)
{
    (void)err;
    assert(coder->waiting > 0);
    *out = coder->results[coder->oldest].tiles;
    coder->oldest = (coder->oldest + 1) % coder->in_flight;
    coder->waiting--;
    return 0;
}
