/* Converts arrays to pixels, some rows to a job. Floats first become levels of one byte. */
#include "codec/cpu/cpu_engine.h"

#define JOB_ROWS 32

struct array_job {
    const struct cpu_kernels *kernels;
    const struct pixels *to;
    const struct array *from;
    enum alpha_use alpha_use;
};

/* Both give the same row as bytes in `levels`, which has room for four to a pixel. */

static struct array quantize_interleaved(const struct cpu_kernels *kernels, struct array row,
                                         uint8_t *levels)
{
    int size = sample_bytes(row.type), step = (int)row.column_stride_bytes / size;
    const uint8_t *first = row.red < row.blue ? row.red : row.blue;
    kernels->quantize_samples(levels, first, size, (row.width - 1) * step + (row.alpha ? 4 : 3),
                              row.type);
    return (struct array){levels + (row.red - first) / size, levels + 1,
                          levels + (row.blue - first) / size, row.alpha ? levels + 3 : NULL,
                          .column_stride_bytes = step};
}

static struct array quantize_channels(const struct cpu_kernels *kernels, struct array row,
                                      uint8_t *levels)
{
    struct array bytes = {.column_stride_bytes = 1};
    const uint8_t *from[] = {row.red, row.green, row.blue, row.alpha};
    const uint8_t **to[] = {&bytes.red, &bytes.green, &bytes.blue, &bytes.alpha};
    for (size_t i = 0; i < COUNT_OF(from) && from[i]; i++, levels += row.width) {
        bool repeats = i > 0 && from[i] == from[i - 1];
        if (!repeats)
            kernels->quantize_samples(levels, from[i], row.column_stride_bytes, row.width,
                                      row.type);
        *to[i] = repeats ? *to[i - 1] : levels;
    }
    return bytes;
}

static void convert_rows(void *context, int index, void *scratch)
{
    const struct array_job *job = context;
    const struct array *from = job->from;
    for (int y = index * JOB_ROWS; y < min_int((index + 1) * JOB_ROWS, job->to->height); y++) {
        struct array row = array_moved(from, array_row_offset(from, y));
        if (row.type != SAMPLE_UINT8)
            row = array_is_interleaved(&row) ? quantize_interleaved(job->kernels, row, scratch)
                                             : quantize_channels(job->kernels, row, scratch);
        uint32_t *to = pixels_row(job->to, y);
        job->kernels->gather_row(to, &row, from->width);
        for (int x = 0; job->alpha_use != ALPHA_COPY && x < from->width; x++)
            to[x] = pixel_use_alpha(to[x], job->alpha_use);
    }
}

int cpu_convert_array(struct engine *engine, const struct pixels *to, const struct array *from,
                      enum alpha_use alpha_use, struct error *err)
{
    struct cpu_engine *cpu = cpu_engine_of(engine);
    struct array_job job = {&cpu->kernels, to, from, alpha_use};
    struct parallel_jobs jobs = {
        convert_rows, &job, divide_up(to->height, JOB_ROWS), (size_t)4 * (size_t)to->width,
        workers_threads_for(cpu->workers, (int64_t)to->width * to->height)};
    return workers_run(cpu->workers, &jobs, err);
}
