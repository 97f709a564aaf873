/* Chooses the filter of each band of a PNG, and applies it. */
#include "gpu/deflate.cuh"

static __global__ void __launch_bounds__(BAND_THREADS) choose_filters(deflate_job job)
{
    __shared__ int gains[WARP];
    int index = blockIdx.x, gain = 0;
    band_place place = job.place_of(index);
    for (int trial = FILTER_TRIAL_FIRST; trial < place.rows; trial += FILTER_TRIAL_STEP) {
        for (int x = 1 + threadIdx.x; x < job.pixels.width; x += BAND_THREADS)
            gain += paeth_gain(&place.picture, job.samples, x, place.top + trial);
    }
    gain = warp_sum(gain);
    if (lane_index() == 0)
        gains[warp_index()] = gain;
    __syncthreads();
    gain = warp_sum(gains[lane_index()]);
    if (threadIdx.x == 0)
        job.states_dev[index].filter = gain > 0 ? PNG_FILTER_PAETH : PNG_FILTER_NONE;
}

/* png_sample, as one __byte_perm. */
static __device__ uint32_t sample_selector(const deflate_job &job)
{
    if (job.samples == PNG_SAMPLES_BLUE)
        return job.pixels.order == PIXELS_RGBX ? 0x4442 : 0x4440;
    return (job.samples == PNG_SAMPLES_RGBA ? 0x3000 : 0x4000) |
           (job.pixels.order == PIXELS_RGBX ? 0x210 : 0x012);
}

/* All threads of the block ask together. */
static __device__ bool repeats(const deflate_job &job, const struct pixels &picture, int y)
{
    if (y == 0)
        return false;
    const uint32_t *row = pixels_row(&picture, y), *above = pixels_row(&picture, y - 1);
    uint32_t differences = 0;
#pragma unroll 8
    for (int x = threadIdx.x; x < job.pixels.width; x += ROW_THREADS)
        differences |= __ldg(row + x) ^ __ldg(above + x);
    return !__syncthreads_or(__byte_perm(differences, 0, sample_selector(job)));
}

static __device__ struct row_sums filter_row(const deflate_job &job, enum png_filter filter,
                                             const struct pixels &picture, int y,
                                             uint32_t *filtered)
{
    const uint32_t *row = pixels_row(&picture, y), *above = pixels_row(&picture, y - 1);
    uint32_t selector = sample_selector(job);
    auto sample_of = [&](const uint32_t *pixel, bool exists) {
        return exists ? __byte_perm(__ldg(pixel), 0, selector) : 0;
    };
    int width = job.pixels.width;
    struct row_sums sums = {};
#pragma unroll 4
    for (int x = threadIdx.x; x < width; x += ROW_THREADS) {
        uint32_t sample = sample_of(row + x, filter != PNG_FILTER_UP);
        if (filter == PNG_FILTER_PAETH)
            sample =
                paeth_residual(sample, sample_of(row + x - 1, x > 0), sample_of(above + x, y > 0),
                               sample_of(above + x - 1, x > 0 && y > 0), job.samples);
        filtered[x] = sample;
        row_sums_add(&sums, sample, (width - x) * png_pixel_bytes(job.samples));
    }
    return {warp_sum(sums.plain), warp_sum(sums.weighted)};
}

static __global__ void __launch_bounds__(ROW_THREADS) filter_rows(deflate_job job)
{
    __shared__ struct row_sums parts[ROW_STRETCHES];
    int index = blockIdx.y, row = blockIdx.x;
    band_place place = job.place_of(index);
    int y = place.top + row;
    if (row >= place.rows)
        return;
    band_state &band = job.states_dev[index];
    enum png_filter filter = repeats(job, place.picture, y) ? PNG_FILTER_UP : band.filter;
    struct row_sums sums =
        filter_row(job, filter, place.picture, y, job.filtered_dev + job.row_start(index, row));
    if (lane_index() == 0)
        parts[warp_index()] = sums;
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    for (int part = 1; part < ROW_STRETCHES; part++)
        sums = {sums.plain + parts[part].plain, sums.weighted + parts[part].weighted};
    row_sums_add(&sums, filter, png_row_bytes(job.pixels.width, job.samples));
    band.rows[row].filter = filter;
    band.rows[row].sums = sums;
}

int launch_filtering(cuda_engine *cuda, const deflate_job &job, struct error *err)
{
    TRY_CUDA(launch(cuda, choose_filters, job.band_count, BAND_THREADS, job));
    TRY_CUDA(launch(cuda, filter_rows, job.row_grid(), ROW_THREADS, job));
    return 0;
}
