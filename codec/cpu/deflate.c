/* Spreads the bands of a PNG over threads, and lays them out as those of a file. */
#include <string.h>

#include "codec/cpu/cpu_engine.h"
#include "codec/cpu/deflate_band.h"

struct deflate_job {
    const struct cpu_kernels *kernels;
    const struct pixels *pixels; /* the first picture */
    enum png_samples samples;
    uint16_t wanted[PNG_MAX_BANDS]; /* the bands' numbers */
    int count;
    uint8_t *slots;    /* png_band_max_bytes for each, if threads share them */
    uint8_t *in_order; /* otherwise, where the next one goes */
    uint8_t *places[PNG_MAX_BANDS];
    struct deflated_band *bands;
};

static struct upcoming upcoming_band(const struct deflate_job *job, int index)
{
    if (index >= job->count)
        return (struct upcoming){0};
    struct band_place place = png_band_place(job->pixels, job->wanted[index]);
    const uint32_t *bottom = pixels_row(&place.picture, place.top + place.rows - 1);
    return (struct upcoming){(const uint8_t *)pixels_row(&place.picture, place.top),
                             (const uint8_t *)(bottom + place.picture.width)};
}

/* From the end of a band to the start of the next. */
static size_t gap_after(const struct deflate_job *job, int band)
{
    bool ends_picture = (band + 1) % png_band_count(job->pixels->height) == 0;
    return PNG_CHUNK_FRAME_BYTES + (ends_picture ? PNG_FILE_FRAME_BYTES : 0);
}

static void code_band(void *context, int index, void *scratch)
{
    struct deflate_job *job = context;
    int band = job->wanted[index];
    struct band_job own = {job->kernels, png_band_place(job->pixels, band), job->samples,
                           upcoming_band(job, index + 1)};
    size_t slot_bytes = png_band_max_bytes(job->pixels->width, job->samples);
    uint8_t *out = job->slots ? job->slots + (size_t)index * slot_bytes : job->in_order;
    job->bands[band] = deflate_band(&own, scratch, out);
    if (!job->slots)
        job->in_order += job->bands[band].size + gap_after(job, band);
}

static void place_band(void *context, int index, void *scratch)
{
    (void)scratch;
    const struct deflate_job *job = context;
    struct deflated_band *band = &job->bands[job->wanted[index]];
    band->data = memcpy(job->places[index], band->data, band->size);
}

static int place_bands(struct cpu_engine *cpu, struct deflate_job *job, struct error *err)
{
    uint8_t *place = job->in_order;
    for (int i = 0; i < job->count; i++) {
        job->places[i] = place;
        place += job->bands[job->wanted[i]].size + gap_after(job, job->wanted[i]);
    }
    struct parallel_jobs jobs = {place_band, job, job->count, 0,
                                 workers_threads_for(cpu->workers, place - job->in_order)};
    return workers_run(cpu->workers, &jobs, err);
}

int cpu_deflate_bands(struct engine *engine, const struct deflate_request *request,
                      struct deflated_band *bands, struct error *err)
{
    struct cpu_engine *cpu = cpu_engine_of(engine);
    const struct pixels *pixels = &request->pixels;
    enum png_samples samples = request->samples;
    struct deflate_job job = {
        .kernels = &cpu->kernels, .pixels = pixels, .samples = samples, .bands = bands};
    job.count = png_list_bands(request, job.wanted);
    struct parallel_jobs jobs = {.run = code_band, .context = &job, .count = job.count};
    jobs.scratch_bytes = deflate_band_scratch_bytes(pixels->width, samples);
    /* A pixel costs about twice as much here as in the stream. */
    jobs.threads =
        workers_threads_for(cpu->workers, (int64_t)2 * job.count * PNG_BAND_ROWS * pixels->width);
    size_t all_slots = (size_t)job.count * png_band_max_bytes(pixels->width, samples);
    size_t file_bytes = all_slots + (size_t)(request->count + 1) * PNG_FILE_FRAME_BYTES;
    int status = bytes_reserve(&cpu->bands, file_bytes + (jobs.threads > 1 ? all_slots : 0), err);
    if (status < 0)
        return status;
    job.in_order = cpu->bands.data + PNG_FILE_FRAME_BYTES;
    job.slots = jobs.threads > 1 ? cpu->bands.data + file_bytes : NULL;
    status = workers_run(cpu->workers, &jobs, err);
    return status == 0 && job.slots ? place_bands(cpu, &job, err) : status;
}
