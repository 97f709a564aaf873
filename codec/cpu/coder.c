/* Codes the pictures of one stream, one strip (a row of tiles) to a job.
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

#define MARGIN_PIXELS 16 /* one cache line */
#define SPARE_BYTES 64

/* Where a strip's sections are while it is coded, and where they go in the message. */
struct strip {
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
    bool past_cache;         /* of the update being taken in */
    struct motion_search search;
    struct motion_vector *tile_vectors;
    struct strip *strips;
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
    bool uses_old;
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
    size_t tiles = (size_t)coder->changed.count, columns = (size_t)coder->changed.columns;
    size_t strip_bytes = columns * (TILE_MAX_RUNS_BYTES + TILE_MAX_LITERALS_BYTES) + SPARE_BYTES;
    size_t front_bytes = CODED_HEADROOM_BYTES + tiles * (TILE_RECORD_BYTES + TILE_MAX_RUNS_BYTES);
    size_t result_bytes = front_bytes + tiles * TILE_MAX_LITERALS_BYTES + SPARE_BYTES;
    coder->memory_bytes =
        (size_t)coder->changed.rows * strip_bytes + (size_t)coder->in_flight * result_bytes;
    coder->memory = pages_allocate(coder->memory_bytes, false);
    coder->search.anchors = malloc(motion_table_slots(coder->changed.count) * sizeof(uint64_t));
    coder->tile_vectors = calloc(tiles, sizeof *coder->tile_vectors);
    coder->strips = calloc((size_t)coder->changed.rows, sizeof *coder->strips);
    if (!coder->memory || !coder->search.anchors || !coder->tile_vectors || !coder->strips)
        return error_no_memory(err);
    uint8_t *at = coder->memory;
    for (int row = 0; row < coder->changed.rows; row++, at += strip_bytes)
        coder->strips[row] =
            (struct strip){.runs = at, .literals = at + columns * TILE_MAX_RUNS_BYTES};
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

static void take_span(const struct coder *coder, const struct pixels *from, int strip,
                      struct tile_span span, uint8_t *states)
{
    int x = span.first * TILE_SIDE, count = min_int(span.end * TILE_SIDE, from->width) - x;
    for (int y = strip * TILE_SIDE; y < min_int((strip + 1) * TILE_SIDE, from->height); y++) {
        struct row_to_take row = {pixels_row(&coder->now, y) + x,
                                  pixels_row(from, y) + x,
                                  pixels_row(&coder->old, y) + x,
                                  count,
                                  from->order,
                                  &states[span.first],
                                  coder->past_cache};
        coder->cpu->kernels.take_row(&row);
    }
}

static void take_strip(void *context, int strip, void *scratch)
{
    (void)scratch;
    const struct pass *pass = context;
    struct coder *coder = pass->coder;
    const struct tile_set *suspect = pass->input->suspect;
    int columns = coder->changed.columns;
    uint8_t *states = &coder->changed.marks[strip * columns];
    for (int column = 0; column < columns; column++) {
        states[column] = states[column] ? TILE_STALE : 0;
        if (states[column] && suspect && !suspect->marks[strip * columns + column])
            take_span(coder, &coder->old, strip, (struct tile_span){column, column + 1}, states);
    }
    for (struct tile_span span = {0}; tile_set_next_span(suspect, strip, columns, &span);)
        take_span(coder, &pass->input->pixels, strip, span, states);
    for (int column = 0; column < columns; column++)
        states[column] &= TILE_CHANGED;
    end_stores_past_cache();
}

static void code_taken_strip(const struct pass *pass, int row, struct tile_output *out)
{
    struct coder *coder = pass->coder;
    struct tile_job job = {&coder->now, pass->uses_old ? &coder->old : NULL, &pass->vectors, {0}};
    for (int i = row * coder->changed.columns; i < (row + 1) * coder->changed.columns; i++) {
        if (pass->tiles && !pass->tiles->marks[i])
            continue;
        job.tile = tile_rect(i, coder->now.width, coder->now.height);
        coder->cpu->kernels.code_tile(&job, out);
        coder->tile_vectors[i] = out->vector;
    }
}

static void code_strip(void *context, int row, void *scratch)
{
    struct pass *pass = context;
    struct coder *coder = pass->coder;
    struct strip *strip = &coder->strips[row];
    uint8_t *literals = pass->literals_in_order ? pass->literals_in_order : strip->literals;
    struct tile_output out = {.runs = strip->runs, .literals = literals};
    if (pass->input)
        code_key_strip(&coder->cpu->kernels, &pass->input->pixels, &coder->now, row, scratch, &out);
    else
        code_taken_strip(pass, row, &out);
    strip->runs_bytes = (size_t)(out.runs - strip->runs);
    strip->literals_bytes = (size_t)(out.literals - literals);
    if (pass->literals_in_order)
        pass->literals_in_order = out.literals;
}

static void place_strip(void *context, int row, void *scratch)
{
    (void)scratch;
    const struct pass *pass = context;
    const struct strip *strip = &pass->coder->strips[row];
    memcpy(strip->runs_place, strip->runs, strip->runs_bytes);
    if (!pass->literals_in_order)
        memcpy(strip->literals_place, strip->literals, strip->literals_bytes);
}

static int threads_for(const struct coder *coder, const struct tile_set *tiles)
{
    return workers_threads_for(coder->cpu->workers,
                               (int64_t)tile_set_marked(tiles, coder->changed.count) * TILE_PIXELS);
}

static int run_pass(struct pass *pass, job_function *run, int threads, struct error *err)
{
    bool is_key = pass->input && pass->input->key;
    struct jobs jobs = {run, pass, pass->coder->changed.rows,
                        is_key ? key_strip_scratch_bytes(pass->coder->now.width) : 0, threads};
    return workers_run(pass->coder->cpu->workers, &jobs, err);
}

static void lay_out(const struct pass *pass, struct result *result)
{
    struct coder *coder = pass->coder;
    struct coded_tiles *tiles = &result->tiles;
    *tiles = (struct coded_tiles){.tile_count =
                                      (size_t)tile_set_marked(pass->tiles, coder->changed.count)};
    for (int row = 0; row < coder->changed.rows; row++) {
        coder->strips[row].literals_place = result->literals + tiles->literals_bytes;
        tiles->literals_bytes += coder->strips[row].literals_bytes;
        tiles->runs_bytes += coder->strips[row].runs_bytes;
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
    for (int row = 0; row < coder->changed.rows; row++) {
        coder->strips[row].runs_place = at;
        at += coder->strips[row].runs_bytes;
    }
}

static int code_tiles(struct pass *pass, struct error *err)
{
    struct coder *coder = pass->coder;
    assert(coder->waiting < coder->in_flight);
    struct result *result = &coder->results[(coder->oldest + coder->waiting) % coder->in_flight];
    int threads = threads_for(coder, pass->tiles);
    pass->literals_in_order = threads == 1 ? result->literals : NULL;
    int status = run_pass(pass, code_strip, threads, err);
    if (status < 0)
        return status;
    lay_out(pass, result);
    coder->waiting++;
    int copiers = workers_threads_for(coder->cpu->workers, (int64_t)result->tiles.literals_bytes);
    return run_pass(pass, place_strip, min_int(threads, copiers), err);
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
    coder->past_cache =
        (int64_t)tile_set_marked(input->suspect, coder->changed.count) * TILE_PIXELS >=
        PAST_CACHE_PIXELS;
    int status = run_pass(&pass, take_strip, threads_for(coder, input->suspect), err);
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
