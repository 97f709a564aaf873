/* Differences, histograms and segments. In each kernel the blocks take turns at the rows. */
#include "gpu/cuda_engine.cuh"

#include <string.h>

#include "codec/rules/colour.h"
#include "gpu/warps.cuh"

#define THREADS 512
#define BLOCKS_PER_MULTIPROCESSOR 4

template <typename job_type>
static int launch_on_rows(cuda_engine *cuda, void (*kernel)(job_type), job_type job, int rows,
                          struct error *err)
{
    int blocks = min_int(rows, BLOCKS_PER_MULTIPROCESSOR * cuda->multiprocessors);
    TRY_CUDA(launch(cuda, kernel, blocks, THREADS, job));
    return 0;
}

/* Runs a kernel that adds to job.sums_dev, and fetches them. */
template <typename job_type, typename sums_type>
static int gather_sums(cuda_engine *cuda, void (*kernel)(job_type), job_type job, sums_type *out,
                       struct error *err)
{
    TRY(buffer_reserve(cuda, &cuda->scratch_dev, sizeof *out, err));
    TRY(buffer_reserve(cuda, &cuda->reply_host, sizeof *out, err));
    job.sums_dev = reinterpret_cast<sums_type *>(cuda->scratch_dev.data);
    TRY_CUDA(cudaMemsetAsync(job.sums_dev, 0, sizeof *out, cuda->work));
    TRY(launch_on_rows(cuda, kernel, job, job.picture.height, err));
    TRY_CUDA(cudaMemcpyAsync(cuda->reply_host.data, job.sums_dev, sizeof *out,
                             cudaMemcpyDeviceToHost, cuda->work));
    TRY(wait_for_work(cuda, err));
    memcpy(out, cuda->reply_host.data, sizeof *out);
    cuda->engine.readback_bytes += sizeof *out;
    return 0;
}

/* The box's edges count from the opposite side, so that all are maxima and start at zero. */
enum diff_peak {
    PEAK_DELTA,
    PEAK_LEFT,
    PEAK_TOP,
    PEAK_RIGHT,
    PEAK_BOTTOM,
    PEAK_COUNT
};

struct diff_sums {
    int changed_pixels;
    int peaks[PEAK_COUNT];
};

struct diff_job {
    struct pixels picture, baseline, to, skipped;
    int threshold;
    enum diff_mode mode;
    diff_sums *sums_dev;
};

static __device__ void add_diff_sums(diff_sums *to, const diff_sums &part)
{
    atomicAdd(&to->changed_pixels, part.changed_pixels);
    for (int i = 0; i < PEAK_COUNT; i++)
        atomicMax(&to->peaks[i], part.peaks[i]);
}

/* Sums go from thread to warp, to the block between two barriers, and then to the device. */
static __global__ void diff_rows(diff_job job)
{
    __shared__ diff_sums of_block;
    diff_sums own = {};
    if (threadIdx.x == 0)
        of_block = own;
    __syncthreads();
    for (int y = blockIdx.x; y < job.picture.height; y += gridDim.x) {
        for (int x = threadIdx.x; x < job.picture.width; x += THREADS) {
            uint32_t pixel = pixels_row(&job.picture, y)[x], then = pixels_row(&job.baseline, y)[x];
            if (job.skipped.data && pixels_row(&job.skipped, y)[x])
                then = pixel;
            int delta = largest_channel(__vabsdiffu4(pixel, then));
            bool changed = delta > job.threshold;
            int peaks[PEAK_COUNT] = {delta, job.picture.width - x, job.picture.height - y, x + 1,
                                     y + 1};
            for (int i = 0; i < PEAK_COUNT; i++)
                own.peaks[i] = max(own.peaks[i], changed || i == PEAK_DELTA ? peaks[i] : 0);
            own.changed_pixels += changed;
            if (job.to.data)
                pixels_row(&job.to, y)[x] = diff_pixel(pixel, then, changed, job.mode);
        }
    }
    own.changed_pixels = warp_sum(own.changed_pixels);
    for (int i = 0; i < PEAK_COUNT; i++)
        own.peaks[i] = warp_max(own.peaks[i]);
    if (lane_index() == 0)
        add_diff_sums(&of_block, own);
    __syncthreads();
    if (threadIdx.x == 0)
        add_diff_sums(job.sums_dev, of_block);
}

int cuda_diff(struct engine *engine, const struct diff_request *request, struct diff_result *out,
              struct error *err)
{
    on_device scope(engine);
    diff_job job = {request->picture,
                    request->baseline,
                    request->to ? *request->to : pixels{},
                    request->skipped ? *request->skipped : pixels{},
                    request->threshold,
                    request->mode};
    diff_sums sums;
    TRY(gather_sums(scope.cuda, diff_rows, job, &sums, err));
    *out = {(uint64_t)sums.changed_pixels, sums.peaks[PEAK_DELTA]};
    int left = job.picture.width - sums.peaks[PEAK_LEFT];
    int top = job.picture.height - sums.peaks[PEAK_TOP];
    if (sums.changed_pixels)
        out->box = {left, top, sums.peaks[PEAK_RIGHT] - left, sums.peaks[PEAK_BOTTOM] - top};
    return 0;
}

struct colour_job {
    struct pixels picture, to;
    struct segment_limits limits;
    struct histogram *sums_dev;
};

/* A block counts in shared memory between two barriers, and then adds that to the device's sums. */
static __global__ void histogram_rows(colour_job job)
{
    __shared__ struct histogram sums;
    const int bins = sizeof sums / sizeof(uint32_t);
    for (int bin = threadIdx.x; bin < bins; bin += THREADS)
        reinterpret_cast<uint32_t *>(&sums)[bin] = 0;
    __syncthreads();
    for (int y = blockIdx.x; y < job.picture.height; y += gridDim.x) {
        for (int x = threadIdx.x; x < job.picture.width; x += THREADS) {
            uint32_t pixel = pixels_row(&job.picture, y)[x];
            struct hsv hsv = hsv_of(pixel);
            atomicAdd(&sums.red[red_of(pixel)], 1);
            atomicAdd(&sums.green[green_of(pixel)], 1);
            atomicAdd(&sums.blue[blue_of(pixel)], 1);
            atomicAdd(&sums.luma[luma_of(pixel)], 1);
            atomicAdd(&sums.hsv[hsv_bin(hsv)], 1);
            atomicAdd(&sums.segments[segment_of(hsv, job.limits)], 1);
        }
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < bins; bin += THREADS) {
        if (uint32_t count = reinterpret_cast<uint32_t *>(&sums)[bin])
            atomicAdd(reinterpret_cast<uint32_t *>(job.sums_dev) + bin, count);
    }
}

int cuda_histogram(struct engine *engine, const struct pixels *picture,
                   struct segment_limits limits, struct histogram *out, struct error *err)
{
    on_device scope(engine);
    return gather_sums(scope.cuda, histogram_rows, colour_job{*picture, {}, limits}, out, err);
}

static __global__ void segment_rows(colour_job job)
{
    for (int y = blockIdx.x; y < job.picture.height; y += gridDim.x) {
        for (int x = threadIdx.x; x < job.picture.width; x += THREADS)
            pixels_row(&job.to, y)[x] =
                segment_of(hsv_of(pixels_row(&job.picture, y)[x]), job.limits);
    }
}

int cuda_segment(struct engine *engine, const struct pixels *picture, struct segment_limits limits,
                 const struct pixels *to, struct error *err)
{
    on_device scope(engine);
    return launch_on_rows(scope.cuda, segment_rows, colour_job{*picture, *to, limits},
                          picture->height, err);
}
