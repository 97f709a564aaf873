/* Finds a needle, and scores one. A thread for each place adds up the probes of the shape, and then
 * a block of threads compares each place that is still in, pixel by pixel. */
#include "gpu/cuda_engine.cuh"

#include <string.h>

extern "C" {
#include "codec/needle.h"
}
#include "gpu/warps.cuh"

#define THREADS 256
#define BLOCKS_PER_MULTIPROCESSOR 4
#define BAND_PIXELS (1 << 24)  /* of the picture in one call, which bounds the scratch memory */
#define JUDGING_CYCLES 3000000 /* about 2 ms */
#define SHAPE_ROWS 4
#define PROBES_PER_CHECK 4
#define SHAPE_OUT 0xffff

/* The means of blocks, with a byte for each plane, come from the picture or smaller blocks. */
struct means_job {
    struct pixels from, to;
    int side; /* of the blocks in `from`; 0 to make plane_levels alone */
    bool from_picture;
};

static __device__ uint32_t mean_at(const means_job &job, int x, int y)
{
    uint32_t value = pixels_row(&job.from, y)[x];
    return job.from_picture ? plane_levels(value) : value;
}

/* A thread owns one block of pixels. */
static __global__ void make_means(means_job job)
{
    int x = blockIdx.x * THREADS + threadIdx.x, y = blockIdx.y, side = job.side;
    if (x < job.to.width)
        pixels_row(&job.to, y)[x] =
            __vavgu4(__vavgu4(mean_at(job, x, y), mean_at(job, x + side, y)),
                     __vavgu4(mean_at(job, x, y + side), mean_at(job, x + side, y + side)));
}

/* The two `spares` take turns. Each holds as many pixels as the picture. */
static int launch_means(cuda_engine *cuda, struct pixels picture, int block_bits,
                        uint32_t *const spares[2], struct pixels *out, struct error *err)
{
    *out = picture;
    for (int bits = 0; bits == 0 || bits < block_bits; bits++) {
        int side = block_bits ? 1 << bits : 0;
        means_job job = {*out,
                         {reinterpret_cast<uint8_t *>(spares[bits % 2]),
                          (ptrdiff_t)4 * picture.width, out->width - side, out->height - side},
                         side,
                         bits == 0};
        TRY_CUDA(launch(cuda, make_means, dim3(divide_up(job.to.width, THREADS), job.to.height),
                        THREADS, job));
        *out = job.to;
    }
    return 0;
}

/* A probe as one load brings it. The offsets are in bytes from the place. */
struct __align__(16) offset_probe
{
    int first, second, low, high;
};

/* All threads of a block fill `probes`, in shared memory. The barrier comes before any reading. */
static __device__ void block_place_probes(offset_probe *probes, const struct needle *needle,
                                          const struct pixels &means)
{
    for (int i = threadIdx.x; i < needle->probe_count; i += blockDim.x) {
        struct probe probe = needle->probes[i];
        auto offset_of = [&](struct needle_point at) {
            return at.y * (int)means.pitch_bytes + 4 * at.x + probe.plane;
        };
        probes[i] = {offset_of(probe.first), offset_of(probe.second), probe.low, probe.high};
    }
    __syncthreads();
}

/* Several probes go between two checks, so that their loads overlap. */
template <bool is_pair>
static __device__ int add_probes(int sum, int max_sum, const uint8_t *place,
                                 const offset_probe *probes, int count, int gain)
{
    for (int first = 0; first < count && sum <= max_sum; first += PROBES_PER_CHECK) {
#pragma unroll
        for (int i = 0; i < PROBES_PER_CHECK; i++) {
            offset_probe probe = probes[min(first + i, count - 1)];
            int value = is_pair ? half_difference(place[probe.first], place[probe.second])
                                : place[probe.first];
            int term = probe_term(excess_of(value, probe.low, probe.high), gain);
            sum += first + i < count ? term : 0;
        }
        sum = min(sum, PROBE_SUM_MAX);
    }
    return sum;
}

/* The loss of shape, or SHAPE_OUT if that is above `max_loss`. */
static __device__ int shape_at(const struct needle *needle, const offset_probe *probes,
                               const uint32_t *means, int max_loss)
{
    const uint8_t *place = reinterpret_cast<const uint8_t *>(means);
    int pairs = needle->pair_count, max_sum = sum_within(max_loss);
    int sum = add_probes<true>(0, max_sum, place, probes, pairs, needle->pair_gain);
    if (sum <= max_sum)
        sum = add_probes<false>(sum, max_sum, place, probes + pairs, needle->probe_count - pairs,
                                needle->colour_gain);
    return sum <= max_sum ? shape_of_sum(sum) : SHAPE_OUT;
}

static __device__ bool spots_fit(const struct needle *needle, const struct pixels &picture, int x,
                                 int y)
{
    for (const struct spot *spot = needle->spots; spot < needle->spots + needle->spot_count; spot++)
        if (pixels_row(&picture, y + spot->at.y)[x + spot->at.x] != spot->pixel)
            return false;
    return true;
}

/* Of the needle's pixel at x, y, over a picture of the needle's size. */
static __device__ int strength_at(const struct pixels &picture, const struct planes &wanted, int x,
                                  int y)
{
    uint32_t seen[9];
    for (int i = 0; i < 9; i++)
        seen[i] = plane_levels(pixels_row(
            &picture,
            clamp_int(y + i / 3 - 1, 0,
                      picture.height - 1))[clamp_int(x + i % 3 - 1, 0, picture.width - 1)]);
    return strength_of(seen, &wanted, x, y);
}

/* Places are numbered in raster order. */
struct places_job {
    struct pixels picture, means; /* the second begins at the first place */
    const struct needle *needle_dev;
    int max_loss;
    struct rect places;
    int first; /* those before it are done */
    uint16_t *shapes_dev;
    struct cells cells; /* on the device, from the row of the first place on */
    int cells_y;        /* where that row begins */
    int *unfinished_dev;
};

/* A thread owns a column of SHAPE_ROWS places. */
static __global__ void find_shapes(places_job job)
{
    __shared__ offset_probe probes[NEEDLE_MAX_PROBES];
    if (job.max_loss > 0)
        block_place_probes(probes, job.needle_dev, job.means);
    int x = blockIdx.x * THREADS + threadIdx.x, top = blockIdx.y * SHAPE_ROWS;
    for (int y = top; x < job.places.width && y < min(top + SHAPE_ROWS, job.places.height); y++) {
        int shape = SHAPE_OUT;
        if (job.max_loss > 0)
            shape = shape_at(job.needle_dev, probes, pixels_row(&job.means, y) + x, job.max_loss);
        else if (spots_fit(job.needle_dev, job.picture, job.places.x + x, job.places.y + y))
            shape = 0;
        job.shapes_dev[y * job.places.width + x] = shape;
    }
}

struct open_place {
    int x, y, shape;
    int allowed; /* as this thread saw it; other blocks only ever lower it */
};

static __device__ uint64_t *best_of(const places_job &job, int x, int y)
{
    return cell_of(&job.cells, x, y - job.cells_y);
}

static __device__ open_place open_place_at(const places_job &job, int index)
{
    int x = job.places.x + index % job.places.width, y = job.places.y + index / job.places.width;
    uint64_t best = *static_cast<volatile uint64_t *>(best_of(job, x, y));
    return {x, y, job.shapes_dev[index], loss_allowed(best, job.max_loss, x, y)};
}

/* All threads of a block take these three together, and every branch follows a vote among them. */
static __device__ bool block_is_equal(const struct needle *needle, const struct pixels &seen)
{
    int pixels = seen.width * seen.height;
    for (int first = 0; first < pixels; first += THREADS) {
        int i = first + threadIdx.x;
        if (__syncthreads_or(i < pixels && needle_pixel_differs(
                                               needle_row(needle, 0)[i],
                                               pixels_row(&seen, i / seen.width)[i % seen.width])))
            return false;
    }
    return true;
}

/* The barriers keep `of_block` from being cleared, raised and read at once. */
static __device__ int block_max(int value)
{
    __shared__ int of_block;
    __syncthreads();
    if (threadIdx.x == 0)
        of_block = 0;
    __syncthreads();
    atomicMax(&of_block, value);
    __syncthreads();
    return of_block;
}

static __device__ void block_judge(const places_job &job, open_place place)
{
    const struct needle *needle = job.needle_dev;
    if (__syncthreads_or(place.shape > place.allowed))
        return;
    struct pixels seen =
        pixels_crop(&job.picture, {place.x, place.y, needle->width, needle->height});
    int loss = 0;
    if (place.shape > 0 || !block_is_equal(needle, seen)) {
        struct planes wanted = needle_planes(needle);
        int pixels = seen.width * seen.height, worst = loss_of(place.shape, 255);
        loss = loss_of(place.shape, 0);
        for (int first = 0;
             first < pixels && !__syncthreads_or(loss > place.allowed || loss == worst);
             first += THREADS) {
            if (int i = first + threadIdx.x; i < pixels)
                loss = max(loss, loss_of(place.shape, strength_at(seen, wanted, i % seen.width,
                                                                  i / seen.width)));
        }
        if (__syncthreads_or(loss > place.allowed))
            return;
        loss = block_max(loss);
    }
    if (threadIdx.x == 0)
        atomicMin(reinterpret_cast<unsigned long long *>(best_of(job, place.x, place.y)),
                  rank_of(loss, place.x, place.y));
}

/* The blocks take turns at the places, so that all come about equally far if time runs out. In a
 * round, each thread looks at one of its block's places, and `open` lists those that are still in.
 * The barriers part the writing of that list from its reading. */
static __global__ void __launch_bounds__(THREADS, BLOCKS_PER_MULTIPROCESSOR)
    judge_places(places_job job)
{
    __shared__ uint32_t open[THREADS / WARP];
    long long until_cycle = clock64() + JUDGING_CYCLES;
    int count = job.places.width * job.places.height;
    for (int first = job.first + blockIdx.x; first < count; first += THREADS * gridDim.x) {
        int own = first + threadIdx.x * gridDim.x;
        bool is_open = own < count && job.shapes_dev[own] != SHAPE_OUT &&
                       job.shapes_dev[own] <= open_place_at(job, own).allowed;
        if (!__syncthreads_or(is_open))
            continue;
        uint32_t of_warp = __ballot_sync(ALL_LANES, is_open);
        if (lane_index() == 0)
            open[warp_index()] = of_warp;
        __syncthreads();
        for (int warp = 0; warp < THREADS / WARP; warp++) {
            for (uint32_t lanes = open[warp]; lanes; lanes &= lanes - 1) {
                int index = first + (warp * WARP + __ffs(lanes) - 1) * gridDim.x;
                block_judge(job, open_place_at(job, index));
                if (__syncthreads_or(clock64() > until_cycle)) {
                    atomicMin(job.unfinished_dev, index + (int)gridDim.x);
                    return;
                }
            }
        }
    }
}

static int send_needle(cuda_engine *cuda, const struct needle *needle, bool with_planes,
                       const struct needle **needle_dev, struct error *err)
{
    size_t size = with_planes ? needle_bytes(needle->width, needle->height)
                              : sizeof *needle + (size_t)4 * needle->width * needle->height;
    return send_argument(cuda, needle, size, reinterpret_cast<const void **>(needle_dev), err);
}

/* Places the arrays in the scratch memory, as `place_all` says. */
template <typename function>
static int lay_out_scratch(cuda_engine *cuda, function place_all, struct error *err)
{
    struct layout measured = {};
    place_all(measured);
    TRY(buffer_reserve(cuda, &cuda->scratch_dev, measured.size, err));
    struct layout real = {cuda->scratch_dev.data};
    place_all(real);
    return 0;
}

int cuda_find(struct engine *engine, const struct find_request *request, int *done,
              struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    const struct needle *needle = request->needle;
    const struct cells &cells = request->cells;
    struct rect places = request->places;
    int rows_done = *done / places.width, area_width = places.width + needle->width - 1;
    places.y += rows_done;
    places.height = min_int(places.height - rows_done, BAND_PIXELS / area_width);
    struct pixels area = pixels_crop(
        &request->picture, {places.x, places.y, area_width, places.height + needle->height - 1});
    bool is_scored = request->max_loss > 0;
    places_job job = {request->picture,  {},     nullptr,
                      request->max_loss, places, *done % places.width,
                      nullptr,           cells,  places.y - places.y % cells.height};

    /* The cells travel both ways, with the first unfinished place after them. */
    uint64_t *best = cell_of(&cells, 0, places.y);
    size_t cell_count = cell_of(&cells, 0, places.y + places.height - 1) + cells.columns - best;
    size_t reply_bytes = (cell_count + 1) * sizeof *best;
    uint32_t *spares[2];
    TRY(lay_out_scratch(
        cuda,
        [&](struct layout &layout) {
            layout.place(&job.cells.best, cell_count + 1);
            layout.place(&job.shapes_dev, (size_t)places.width * places.height);
            for (uint32_t *&spare : spares)
                layout.place(&spare, is_scored ? (size_t)area.width * area.height : 0);
        },
        err));
    job.unfinished_dev = reinterpret_cast<int *>(job.cells.best + cell_count);
    TRY(buffer_reserve(cuda, &cuda->reply_host, reply_bytes, err));
    uint64_t *reply = reinterpret_cast<uint64_t *>(cuda->reply_host.data);

    TRY(send_needle(cuda, needle, is_scored, &job.needle_dev, err));
    if (is_scored)
        TRY(launch_means(cuda, area, needle->block_bits, spares, &job.means, err));
    TRY_CUDA(launch(cuda, find_shapes,
                    dim3(divide_up(places.width, THREADS), divide_up(places.height, SHAPE_ROWS)),
                    THREADS, job));
    memcpy(reply, best, cell_count * sizeof *best);
    reply[cell_count] = (uint64_t)places.width * places.height;
    TRY_CUDA(
        cudaMemcpyAsync(job.cells.best, reply, reply_bytes, cudaMemcpyHostToDevice, cuda->work));
    TRY_CUDA(launch(cuda, judge_places, BLOCKS_PER_MULTIPROCESSOR * cuda->multiprocessors, THREADS,
                    job));
    TRY_CUDA(
        cudaMemcpyAsync(reply, job.cells.best, reply_bytes, cudaMemcpyDeviceToHost, cuda->work));
    TRY(wait_for_work(cuda, err));
    memcpy(best, reply, cell_count * sizeof *best);
    *done = rows_done * places.width + (int)reply[cell_count];
    engine->uploaded_bytes += reply_bytes;
    engine->readback_bytes += reply_bytes;
    return 0;
}

struct score_sums {
    int shape, forgivable, strongest, differs;
};

struct score_job {
    struct pixels picture, means, forgiven;
    const struct needle *needle_dev;
    int max_loss;
    score_sums *sums_dev;
};

/* One thread. */
static __global__ void score_shape(score_job job)
{
    __shared__ offset_probe probes[NEEDLE_MAX_PROBES];
    block_place_probes(probes, job.needle_dev, job.means);
    int shape = shape_at(job.needle_dev, probes, pixels_row(&job.means, 0), LOSS_ALL);
    *job.sums_dev = {shape, strength_allowed(shape, job.max_loss), 0, 0};
}

/* A thread owns one pixel. */
static __global__ void score_detail(score_job job)
{
    int x = blockIdx.x * THREADS + threadIdx.x, y = blockIdx.y;
    if (x >= job.picture.width)
        return;
    bool differs =
        needle_pixel_differs(needle_row(job.needle_dev, y)[x], pixels_row(&job.picture, y)[x]);
    int strength = differs ? strength_at(job.picture, needle_planes(job.needle_dev), x, y) : 0;
    pixels_row(&job.forgiven, y)[x] = !differs || strength <= job.sums_dev->forgivable;
    if (differs) {
        atomicMax(&job.sums_dev->strongest, strength);
        atomicMax(&job.sums_dev->differs, 1);
    }
}

int cuda_score(struct engine *engine, const struct score_request *request, int *loss,
               struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    const struct pixels &picture = request->picture;
    score_job job = {picture, {}, request->forgiven, nullptr, request->max_loss};
    uint32_t *spares[2];
    TRY(lay_out_scratch(
        cuda,
        [&](struct layout &layout) {
            layout.place(&job.sums_dev, 1);
            for (uint32_t *&spare : spares)
                layout.place(&spare, (size_t)picture.width * picture.height);
        },
        err));
    TRY(buffer_reserve(cuda, &cuda->reply_host, sizeof(score_sums), err));
    TRY(send_needle(cuda, request->needle, true, &job.needle_dev, err));
    TRY(launch_means(cuda, picture, request->needle->block_bits, spares, &job.means, err));
    TRY_CUDA(launch(cuda, score_shape, 1, 1, job));
    TRY_CUDA(launch(cuda, score_detail, dim3(divide_up(picture.width, THREADS), picture.height),
                    THREADS, job));
    const score_sums *sums = reinterpret_cast<score_sums *>(cuda->reply_host.data);
    TRY_CUDA(cudaMemcpyAsync(cuda->reply_host.data, job.sums_dev, sizeof *sums,
                             cudaMemcpyDeviceToHost, cuda->work));
    TRY(wait_for_work(cuda, err));
    engine->readback_bytes += sizeof *sums;
    *loss = sums->differs ? loss_of(sums->shape, sums->strongest) : 0;
    return 0;
}
