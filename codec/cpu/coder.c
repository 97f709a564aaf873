/* Codes the pictures of one stream, one strip (some tiles of a row) to a job.
 *
 * A whole engine picture is coded where it lies, against the kept one, which then takes its
 * changes. Other pixels must be cleaned first, so for those two pictures take turns as the new one
 * and the old one. They differ only in the tiles that the last update changed, so no tile is copied
 * twice. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/pages.h"
#include "codec/cpu/cpu_engine.h"
#include "codec/cpu/kept_picture.h"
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
    struct kept_picture kept;
    struct pixels before;    /* the picture before that; untouched if only whole pictures come */
    struct tile_set changed; /* by the last update */
    bool is_before_stale;    /* in other tiles too */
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
    const struct pixels *now, *old;  /* the second may be NULL */
    struct motion_vectors vectors;
    bool past_cache;
    uint8_t *literals_in_order; /* on one thread the literals go straight to their place */
};

static int allocate_pictures(struct coder *coder, int width, int height, struct error *err)
{
    int status = pixels_allocate_framed(&coder->kept.pixels, width, height, true, err);
    if (status == 0)
        status = pixels_allocate_framed(&coder->before, width, height, true, err);
    return status < 0 ? status : tile_set_resize(&coder->changed, width, height, err);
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
    kept_picture_free(&coder->kept);
    pixels_free_framed(&coder->before);
    free(coder);
}

static struct rect area_of(const struct coder *coder, int row, struct tile_span span)
{
    struct rect area = {span.first * TILE_SIDE, row * TILE_SIDE,
                        (span.end - span.first) * TILE_SIDE, TILE_SIDE};
    return rect_intersect(area, pixels_bounds(&coder->kept.pixels));
}

static void take_span(const struct pass *pass, const struct pixels *from, int row,
                      struct tile_span span)
{
    const struct coder *coder = pass->coder;
    struct rect area = area_of(coder, row, span);
    for (int y = area.y; y < area.y + area.height; y++) {
        struct row_to_take taken = {
            pixels_row(pass->now, y) + area.x,
            pixels_row(from, y) + area.x,
            pixels_row(pass->old, y) + area.x,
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
        states[column] = states[column] || coder->is_before_stale ? TILE_STALE : 0;
        if (states[column] && suspect && !suspect->marks[row * columns + column])
            take_span(pass, pass->old, row, (struct tile_span){column, column + 1});
    }
    for (struct tile_span span = {0}; tile_set_next_span(suspect, row, columns, &span);)
        take_span(pass, &pass->input->pixels, row, span);
    for (int column = 0; column < columns; column++)
        states[column] &= TILE_CHANGED;
    end_stores_past_cache();
}

static void compare_tile_row(void *context, int row, void *scratch)
{
    (void)scratch;
    const struct pass *pass = context;
    struct tile_set *changed = &pass->coder->changed;
    uint8_t *marks = &changed->marks[row * changed->columns];
    memset(marks, false, (size_t)changed->columns);
    for (struct tile_span span = {0};
         tile_set_next_span(pass->input->suspect, row, changed->columns, &span);) {
        struct rect area = area_of(pass->coder, row, span);
        for (int y = area.y; y < area.y + area.height; y++) {
            const uint32_t *now = pixels_row(pass->now, y), *old = pixels_row(pass->old, y);
            for (int x = area.x; x < area.x + area.width; x += TILE_SIDE) {
                size_t size = (size_t)min_int(TILE_SIDE, changed->width - x) * sizeof *now;
                if (!marks[x / TILE_SIDE])
                    marks[x / TILE_SIDE] = memcmp(now + x, old + x, size) != 0;
            }
        }
    }
}

static void code_taken_strip(const struct pass *pass, const struct strip *strip,
                             struct tile_output *out)
{
    struct coder *coder = pass->coder;
    struct tile_job job = {pass->now, pass->old, &pass->vectors, {0}};
    for (int column = strip->span.first; column < strip->span.end; column++) {
        int i = strip->row * coder->changed.columns + column;
        if (pass->tiles && !pass->tiles->marks[i])
            continue;
        job.tile = tile_rect(i, pass->now->width, pass->now->height);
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
        code_key_strip(&coder->cpu->kernels, &pass->input->pixels, pass->now,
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

static int run_on_suspects(struct pass *pass, job_function *run, struct error *err)
{
    struct coder *coder = pass->coder;
    struct parallel_jobs jobs = {run, pass, coder->changed.rows, 0,
                                 threads_for(coder, pass->input->suspect)};
    return workers_run(coder->cpu->workers, &jobs, err);
}

static int code_changes(struct coder *coder, const struct pixels *now, const struct pixels *old,
                        struct error *err)
{
    struct pass pass = {coder, .tiles = &coder->changed, .now = now, .old = old};
    pass.vectors = motion_search_run(&coder->search, now, old, &coder->changed);
    for (int i = 0; i < pass.vectors.count; i++)
        kept_picture_unpack(&coder->kept, &coder->changed,
                            (struct rect){pass.vectors.list[i].dx, pass.vectors.list[i].dy});
    return code_tiles(&pass, err);
}

static int submit_key(struct coder *coder, const struct coder_input *input, struct error *err)
{
    tile_set_fill(&coder->changed, true);
    memset(coder->tile_vectors, 0, (size_t)coder->changed.count * sizeof *coder->tile_vectors);
    return code_tiles(&(struct pass){coder, input, .now = &coder->kept.pixels}, err);
}

static int submit_whole_picture(struct coder *coder, const struct coder_input *input,
                                struct error *err)
{
    /* The motion search looks a little beyond the tiles that have changed. */
    static const struct rect searched = {0, -TILE_SIDE, ANCHOR_SPAN, 2 * TILE_SIDE};
    kept_picture_unpack(&coder->kept, input->suspect, searched);
    struct pass pass = {coder, input, .now = &input->pixels, .old = &coder->kept.pixels};
    coder->is_before_stale = true;
    int status = run_on_suspects(&pass, compare_tile_row, err);
    if (status < 0 || (status = code_changes(coder, pass.now, pass.old, err)) < 0)
        return status;
    struct drawing keeping = {coder->kept.pixels, input->pixels, .wanted = &coder->changed};
    return cpu_draw(&coder->cpu->engine, &keeping, err);
}

static int submit_any_pixels(struct coder *coder, const struct coder_input *input,
                             struct error *err)
{
    struct pixels older = coder->before;
    coder->before = coder->kept.pixels;
    coder->kept.pixels = older;
    struct pass pass = {coder, input, .now = &coder->kept.pixels, .old = &coder->before};
    pass.past_cache =
        tile_set_marked(input->suspect, coder->changed.count) >= PAST_CACHE_PIXELS / TILE_PIXELS;
    int status = run_on_suspects(&pass, take_tile_row, err);
    coder->is_before_stale = false;
    return status < 0 ? status : code_changes(coder, pass.now, pass.old, err);
}

int cpu_coder_submit(struct coder *coder, const struct coder_input *input, struct error *err)
{
    bool may_stay_packed =
        input->is_whole_picture && !input->key && !coder_unpacks_all(input->suspect);
    int status = may_stay_packed ? 0 : kept_picture_unpack_all(&coder->kept, err);
    if (status < 0)
        return status;
    status = input->key                ? submit_key(coder, input, err)
             : input->is_whole_picture ? submit_whole_picture(coder, input, err)
                                       : submit_any_pixels(coder, input, err);
    kept_picture_note_changes(&coder->kept, &coder->changed);
    return status;
}

int cpu_coder_submit_kept(struct coder *coder, const struct tile_set *tiles, struct error *err)
{
    static const struct rect with_left_and_above = {-1, -1, 1, 1};
    int status = coder_unpacks_all(tiles) ? kept_picture_unpack_all(&coder->kept, err) : 0;
    if (status < 0)
        return status;
    kept_picture_unpack(&coder->kept, tiles, with_left_and_above);
    return code_tiles(&(struct pass){coder, .tiles = tiles, .now = &coder->kept.pixels}, err);
}

int cpu_coder_pack(struct coder *coder, struct error *err)
{
    assert(coder->waiting == 0);
    pages_discard(coder->memory, coder->memory_bytes);
    return kept_picture_pack(&coder->kept, err);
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
