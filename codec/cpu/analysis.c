/* Differences, histograms and segments, one row of tiles to a job. */
#include "codec/cpu/cpu_engine.h"

struct analysis_job {
    const struct cpu_kernels *kernels;
    const struct pixels *picture;
    const struct pixels *to;
    const struct diff_request *diff;
    struct segment_limits limits;
    void *results; /* one for each job */
};

/* Returns how many jobs ran. */
static int run_on_tile_rows(struct engine *engine, job_function *run, struct analysis_job *job,
                            size_t result_bytes, struct error *err)
{
    struct cpu_engine *cpu = cpu_engine_of(engine);
    int64_t pixels = (int64_t)job->picture->width * job->picture->height;
    struct parallel_jobs jobs = {run, job, tiles_across(job->picture->height), 0,
                                 workers_threads_for(cpu->workers, pixels)};
    int status = bytes_reserve(&cpu->tables, (size_t)jobs.count * result_bytes, err);
    if (status < 0)
        return status;
    job->kernels = &cpu->kernels;
    job->results = cpu->tables.data;
    status = workers_run(cpu->workers, &jobs, err);
    return status < 0 ? status : jobs.count;
}

static int end_of_tile_row(const struct analysis_job *job, int tile_row)
{
    return min_int((tile_row + 1) * TILE_SIDE, job->picture->height);
}

static void diff_add(struct diff_result *sum, struct diff_result part)
{
    sum->changed_pixels += part.changed_pixels;
    sum->max_delta = max_int(sum->max_delta, part.max_delta);
    if (part.changed_pixels)
        sum->box = rect_union(sum->box, part.box);
}

static void diff_tile_row(void *context, int tile_row, void *scratch)
{
    (void)scratch;
    const struct analysis_job *job = context;
    const struct pixels *skipped = job->diff->skipped;
    struct diff_result sum = {0};
    for (int y = tile_row * TILE_SIDE; y < end_of_tile_row(job, tile_row); y++) {
        struct row_diff row = job->kernels->diff_row(
            job->to ? pixels_row(job->to, y) : NULL, pixels_row(job->picture, y),
            pixels_row(&job->diff->baseline, y), skipped ? pixels_row(skipped, y) : NULL,
            job->picture->width, job->diff->threshold, job->diff->mode);
        diff_add(&sum, (struct diff_result){(uint64_t)row.changed_pixels,
                                            row.max_delta,
                                            {row.first, y, row.last - row.first + 1, 1}});
    }
    ((struct diff_result *)job->results)[tile_row] = sum;
}

int cpu_diff(struct engine *engine, const struct diff_request *request, struct diff_result *out,
             struct error *err)
{
    struct analysis_job job = {.picture = &request->picture, .to = request->to, .diff = request};
    int parts = run_on_tile_rows(engine, diff_tile_row, &job, sizeof *out, err);
    *out = (struct diff_result){0};
    for (int i = 0; i < parts; i++)
        diff_add(out, ((struct diff_result *)job.results)[i]);
    return min_int(parts, 0);
}

static void histogram_tile_row(void *context, int tile_row, void *scratch)
{
    (void)scratch;
    const struct analysis_job *job = context;
    struct histogram sums = {0};
    for (int y = tile_row * TILE_SIDE; y < end_of_tile_row(job, tile_row); y++)
        job->kernels->histogram_row(&sums, pixels_row(job->picture, y), job->picture->width,
                                    job->limits);
    ((struct histogram *)job->results)[tile_row] = sums;
}

int cpu_histogram(struct engine *engine, const struct pixels *picture, struct segment_limits limits,
                  struct histogram *out, struct error *err)
{
    struct analysis_job job = {.picture = picture, .limits = limits};
    int parts = run_on_tile_rows(engine, histogram_tile_row, &job, sizeof *out, err);
    *out = (struct histogram){0};
    for (int i = 0; i < parts; i++) {
        const struct histogram *part = (struct histogram *)job.results + i;
        for (int bin = 0; bin < 256; bin++) {
            out->red[bin] += part->red[bin];
            out->green[bin] += part->green[bin];
            out->blue[bin] += part->blue[bin];
            out->luma[bin] += part->luma[bin];
            out->hsv[bin] += part->hsv[bin];
        }
        for (int segment = 0; segment < SEGMENT_COUNT; segment++)
            out->segments[segment] += part->segments[segment];
    }
    return min_int(parts, 0);
}

static void segment_tile_row(void *context, int tile_row, void *scratch)
{
    (void)scratch;
    const struct analysis_job *job = context;
    for (int y = tile_row * TILE_SIDE; y < end_of_tile_row(job, tile_row); y++)
        job->kernels->segment_row(pixels_row(job->to, y), pixels_row(job->picture, y),
                                  job->picture->width, job->limits);
}

int cpu_segment(struct engine *engine, const struct pixels *picture, struct segment_limits limits,
                const struct pixels *to, struct error *err)
{
    struct analysis_job job = {.picture = picture, .to = to, .limits = limits};
    return min_int(run_on_tile_rows(engine, segment_tile_row, &job, 0, err), 0);
}
