/* Chooses the filter of each band of a PNG, and applies it. */
#include "gpu/deflate.cuh"

template <enum png_samples samples>
static __global__ void __launch_bounds__(BAND_THREADS) choose_filters(deflate_job job)
{
    __shared__ int gains[WARP];
    int index = blockIdx.x, gain = 0;
    band_place place = png_band_place(&job.pixels, job.bands_dev[index]);
    for (int trial = FILTER_TRIAL_FIRST; trial < place.rows; trial += FILTER_TRIAL_STEP) {
        for (int x = 1 + threadIdx.x; x < job.pixels.width; x += BAND_THREADS)
            gain += paeth_gain(&place.picture, samples, x, place.top + trial);
    }
    gain = warp_sum(gain);
    if (lane_index() == 0)
        gains[warp_index()] = gain;
    __syncthreads();
    gain = warp_sum(gains[lane_index()]);
    if (threadIdx.x > 0)
        return;
    job.states_dev[index].place = place;
    job.states_dev[index].filter = gain > 0 ? PNG_FILTER_PAETH : PNG_FILTER_NONE;
}

/* png_sample, as one __byte_perm. */
static __device__ uint32_t sample_selector(enum pixel_order order, enum png_samples samples)
{
    if (samples == PNG_SAMPLES_BLUE)
        return order == PIXELS_RGBX ? 0x4442 : 0x4440;
    return (samples == PNG_SAMPLES_RGBA ? 0x3000 : 0x4000) | (order == PIXELS_RGBX ? 0x210 : 0x012);
}

/* All threads of the block ask together. */
static __device__ bool repeats(const struct pixels &picture, enum png_samples samples, int y)
{
    if (y == 0)
        return false;
    const uint32_t *row = pixels_row(&picture, y), *above = pixels_row(&picture, y - 1);
    uint32_t differences = 0;
#pragma unroll 8
    for (int x = threadIdx.x; x < picture.width; x += ROW_THREADS)
        differences |= __ldg(row + x) ^ __ldg(above + x);
    return !__syncthreads_or(__byte_perm(differences, 0, sample_selector(picture.order, samples)));
}

template <enum png_samples samples>
static __device__ struct row_sums filter_row(enum png_filter filter, const struct pixels &picture,
                                             int y, uint32_t *filtered)
{
    const uint32_t *row = pixels_row(&picture, y), *above = pixels_row(&picture, y - 1);
    uint32_t selector = sample_selector(picture.order, samples);
    auto sample_of = [&](const uint32_t *pixel, bool exists) {
        return exists ? __byte_perm(__ldg(pixel), 0, selector) : 0;
    };
    int width = picture.width;
    struct row_sums sums = {};
#pragma unroll 4
    for (int x = threadIdx.x; x < width; x += ROW_THREADS) {
        uint32_t sample = sample_of(row + x, filter != PNG_FILTER_UP);
        if (filter == PNG_FILTER_PAETH)
            sample =
                paeth_residual(sample, sample_of(row + x - 1, x > 0), sample_of(above + x, y > 0),
                               sample_of(above + x - 1, x > 0 && y > 0), samples);
        filtered[x] = sample;
        row_sums_add(&sums, sample, (width - x) * png_pixel_bytes(samples));
    }
    return {warp_sum(sums.plain), warp_sum(sums.weighted)};
}

template <enum png_samples samples>
static __global__ void __launch_bounds__(ROW_THREADS) filter_rows(deflate_job job)
{
    __shared__ struct row_sums parts[ROW_STRETCHES];
    int index = blockIdx.y, row = blockIdx.x;
    band_place place = job.states_dev[index].place;
    int y = place.top + row;
    if (row >= place.rows)
        return;
    band_state &band = job.states_dev[index];
    enum png_filter filter = repeats(place.picture, samples, y) ? PNG_FILTER_UP : band.filter;
    struct row_sums sums =
        filter_row<samples>(filter, place.picture, y, job.filtered_dev + job.row_start(index, row));
    if (lane_index() == 0)
        parts[warp_index()] = sums;
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    for (int part = 1; part < ROW_STRETCHES; part++)
        sums = {sums.plain + parts[part].plain, sums.weighted + parts[part].weighted};
    row_sums_add(&sums, filter, png_row_bytes(job.pixels.width, samples));
    band.rows[row].filter = filter;
    band.rows[row].sums = sums;
}

int launch_filtering(cuda_engine *cuda, const deflate_job &job, struct error *err)
{
    TRY_CUDA(
        launch(cuda, KERNEL_FOR(job.samples, choose_filters), job.band_count, BAND_THREADS, job));
    TRY_CUDA(launch(cuda, KERNEL_FOR(job.samples, filter_rows), job.row_grid(), ROW_THREADS, job));
    return 0;
}
