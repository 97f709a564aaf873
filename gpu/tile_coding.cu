/* Codes tiles by codec/rules/runs.h, in one pass.
 *
 * A block codes one tile in shared memory, publishes its sizes, and sums those of the tiles before
 * it. Its literals, which are most of the bytes, then cross the bus while later tiles are coded.
 * A second kernel puts the runs and the records in front of them. */
#include "gpu/coder.cuh"

#include "gpu/warps.cuh"

#define WARPS MOTION_MAX_VECTORS
#define THREADS (WARPS * WARP)
#define ROWS_PER_WARP (TILE_SIDE / WARPS)
#define FRONT_BLOCKS 32
#define NO_VECTOR INT32_MAX

/* Sizes are packed as runs above literal pixels. A tile has at least one run, so is never 0. */
#define RUNS_SHIFT 16
#define LITERALS_MASK 0xffff

struct tile_space {
    uint32_t framed[1 + TILE_SIDE]
                   [1 + TILE_SIDE]; /* with the row above and the column to the left */
    struct matches rows[TILE_SIDE];
    union {
        uint64_t moved[MOTION_MAX_VECTORS][TILE_SIDE];
        uint8_t runs[TILE_SIDE][TILE_SIDE + 4]; /* padded to spread over the banks */
    };
    alignas(4) uint8_t literals[TILE_MAX_LITERALS_BYTES + COPY_SPARE_BYTES];
    uint32_t row_sizes[TILE_SIDE];
    int vector_ranks[MOTION_MAX_VECTORS];
    int place, runs_before, literals_before;
};

static __device__ uint32_t framed_pixel(const struct pixels &picture, int x, int y)
{
    bool inside = x >= 0 && y >= 0 && x < picture.width && y < picture.height;
    return inside ? pixel_clean(__ldg(pixels_row(&picture, y) + x), picture.order) : 0;
}

static __device__ void load_tile(tile_space &space, const tiles_job &job, struct rect tile)
{
    const int step = THREADS / TILE_SIDE;
    int x = threadIdx.x % TILE_SIDE, first = threadIdx.x / TILE_SIDE;
    uint32_t pixels[TILE_SIDE / step];
#pragma unroll
    for (int i = 0; i < TILE_SIDE / step; i++)
        pixels[i] = framed_pixel(job.now, tile.x + x, tile.y + first + i * step);
    if (first == 0)
        space.framed[0][1 + x] = framed_pixel(job.now, tile.x + x, tile.y - 1);
    if (first == 1)
        space.framed[1 + x][0] = framed_pixel(job.now, tile.x - 1, tile.y + x);
#pragma unroll
    for (int i = 0; i < TILE_SIDE / step; i++) {
        int y = first + i * step;
        space.framed[1 + y][1 + x] = pixels[i];
        if (job.copy.data && x < tile.width && y < tile.height)
            pixels_row(&job.copy, tile.y + y)[tile.x + x] = pixels[i];
    }
}

/* Compares a warp's rows with the old picture, and stores a mask for each at `stride` apart. */
static __device__ void match_old(const tile_space &space, const struct pixels &old,
                                 struct rect tile, struct motion_vector vector, uint64_t *masks,
                                 int stride)
{
    int top = warp_index() * ROWS_PER_WARP, lane = lane_index();
    uint32_t then[ROWS_PER_WARP][2];
#pragma unroll
    for (int i = 0; i < 2 * ROWS_PER_WARP; i++) {
        int x = tile.x + lane + i % 2 * WARP + vector.dx, y = tile.y + top + i / 2 + vector.dy;
        bool inside = x >= 0 && y >= 0 && x < old.width && y < old.height;
        then[i / 2][i % 2] = inside ? __ldg(pixels_row(&old, y) + x) : UINT32_MAX;
    }
#pragma unroll
    for (int i = 0; i < ROWS_PER_WARP; i++) {
        const uint32_t *at = &space.framed[1 + top + i][1 + lane];
        uint64_t mask = warp_mask(at[0] == then[i][0], at[WARP] == then[i][1]);
        if (lane == 0)
            masks[(top + i) * stride] = mask & bits_below(tile.width);
    }
}

static __device__ void match_neighbours(tile_space &space, uint64_t all)
{
    for (int y = warp_index() * ROWS_PER_WARP, end = y + ROWS_PER_WARP; y < end; y++) {
        const uint32_t *at = &space.framed[1 + y][1 + lane_index()];
        const uint32_t *above = &space.framed[y][1 + lane_index()];
        struct matches row = {all & warp_mask(at[0] == at[-1], at[WARP] == at[WARP - 1]),
                              all & warp_mask(at[0] == above[0], at[WARP] == above[WARP])};
        if (lane_index() == 0)
            space.rows[y] = row;
    }
}

/* Lower is better: vectors that give the whole tile, then the cheapest. The low bits are its index.
 */
static __device__ int rank_vector(const tile_space &space, struct rect tile, int index)
{
    uint64_t all = bits_below(tile.width);
    int cost = 0, cost_without = 0;
    bool whole = true;
    for (int y = lane_index(); y < tile.height; y += WARP) {
        struct matches row = space.rows[y];
        cost_without += row_cost(row, all);
        row.moved = space.moved[index][y];
        cost += row_cost(row, all);
        whole &= row.moved == all;
    }
    if (__all_sync(ALL_LANES, whole))
        return index;
    cost = VECTOR_COST + warp_sum(cost);
    return cost < warp_sum(cost_without) ? cost * MOTION_MAX_VECTORS + index : NO_VECTOR;
}

/* Warp i judges vector i. The barriers separate matching, judging, and taking the best. */
static __device__ struct motion_vector match_old_picture(tile_space &space, const tiles_job &job,
                                                         struct rect tile)
{
    const struct motion_vectors &vectors = job.arrays.state->vectors;
    int count = vectors.count;
    match_old(space, job.old, tile, {0, 0}, &space.rows[0].kept, sizeof(struct matches) / 8);
    for (int i = 0; i < count; i++)
        match_old(space, job.old, tile, vectors.list[i], space.moved[i], 1);
    __syncthreads();
    int rank = warp_index() < count ? rank_vector(space, tile, warp_index()) : NO_VECTOR;
    if (lane_index() == 0)
        space.vector_ranks[warp_index()] = rank;
    __syncthreads();
    for (int other : space.vector_ranks)
        rank = min(rank, other);
    if (rank == NO_VECTOR)
        return {0, 0};
    int best = rank % MOTION_MAX_VECTORS, y = threadIdx.x;
    if (y < TILE_SIDE) {
        space.rows[y] = rank == best ? matches{} : space.rows[y];
        space.rows[y].moved = space.moved[best][y];
    }
    return vectors.list[best];
}

/* For the first two warps: thread y writes the runs of row y, and returns the row's sizes. */
static __device__ uint32_t write_row_runs(tile_space &space, struct rect tile)
{
    uint64_t all = bits_below(tile.width), rows = bits_below(tile.height);
    struct matches low = space.rows[lane_index()], high = space.rows[WARP + lane_index()];
    struct matches whole = {0, rows & warp_mask(low.above == all, high.above == all),
                            rows & warp_mask(low.kept == all, high.kept == all),
                            rows & warp_mask(low.moved == all, high.moved == all)};
    int y = threadIdx.x;
    if (y >= tile.height)
        return 0;
    if (!(matches_any(whole) >> y & 1)) {
        struct matches row = y < WARP ? low : high;
        return row_write_runs(row, tile.width, space.runs[y]) << RUNS_SHIFT |
               bits_count(all & ~matches_any(row));
    }
    int at = TILE_SIDE - __clzll(~matches_any(whole) & bits_below(y)); /* the first such row */
    while (at < y)
        at = rows_write_run(whole, at, tile.height, space.runs[y]);
    if (at > y)
        return 0;
    rows_write_run(whole, y, tile.height, space.runs[y]);
    return 1 << RUNS_SHIFT;
}

/* Every warp works them out: lane i holds the sizes up to the end of row i and of row i + 32. */
struct row_ends {
    uint32_t low, high;

    __device__ explicit row_ends(const tile_space &space)
    {
        low = warp_running_sum(space.row_sizes[lane_index()]);
        high = warp_running_sum(space.row_sizes[WARP + lane_index()]) +
               __shfl_sync(ALL_LANES, low, WARP - 1);
    }
    __device__ uint32_t of(int y) const
    {
        return __shfl_sync(ALL_LANES, y < WARP ? low : high, y % WARP);
    }
};

static __device__ void write_literals(tile_space &space, const row_ends &ends, uint64_t all)
{
    for (int y = warp_index(); y < TILE_SIDE; y += WARPS) {
        if (!(space.row_sizes[y] & LITERALS_MASK))
            continue;
        int first = (ends.of(y) - space.row_sizes[y]) & LITERALS_MASK;
        uint64_t places = all & ~matches_any(space.rows[y]);
        for (int x = lane_index(); x < TILE_SIDE; x += WARP) {
            if (!(places >> x & 1))
                continue;
            uint32_t literal = literal_of(space.framed[1 + y][1 + x], space.framed[1 + y][x]);
            uint8_t *to =
                &space.literals[LITERAL_BYTES * (first + bits_count(places & bits_below(x)))];
            for (int byte = 0; byte < LITERAL_BYTES; byte++)
                to[byte] = literal >> 8 * byte;
        }
    }
}

/* Places are taken in the order that blocks start, so all those waited for are running. */
static __device__ void sum_earlier_tiles(tile_space &space, const volatile uint32_t *tile_sizes)
{
    const int batch = 4; /* loads in flight */
    int runs = 0, literals = 0;
    for (int first = threadIdx.x; first < space.place; first += batch * THREADS) {
        uint32_t sizes[batch];
#pragma unroll
        for (int i = 0; i < batch; i++)
            sizes[i] = first + i * THREADS < space.place ? tile_sizes[first + i * THREADS] : 0;
#pragma unroll
        for (int i = 0; i < batch; i++) {
            while (first + i * THREADS < space.place && !sizes[i])
                sizes[i] = tile_sizes[first + i * THREADS];
            runs += sizes[i] >> RUNS_SHIFT;
            literals += sizes[i] & LITERALS_MASK;
        }
    }
    runs = warp_sum(runs);
    literals = warp_sum(literals);
    if (lane_index() == 0) {
        atomicAdd(&space.runs_before, runs);
        atomicAdd(&space.literals_before, literals * LITERAL_BYTES);
    }
}

static __device__ void store_runs(const tile_space &space, const row_ends &ends, uint8_t *runs)
{
    for (int y = warp_index(); y < TILE_SIDE; y += WARPS) {
        int count = space.row_sizes[y] >> RUNS_SHIFT, first = (ends.of(y) >> RUNS_SHIFT) - count;
        for (int i = lane_index(); i < count; i += WARP)
            runs[first + i] = space.runs[y][i];
    }
}

static __device__ int tile_at(const tiles_job &job, int place)
{
    return job.choice == ALL_TILES || place < 0 ? place : job.arrays.list[place];
}

/* Each barrier lets the next step read what the one before wrote to shared memory. */
static __global__ void __launch_bounds__(THREADS) code_tiles(tiles_job job)
{
    __shared__ tile_space space;
    struct coder_state *state = job.arrays.state;
    int count = job.choice == TILES_CHANGED ? state->listed_tiles : job.most_tiles;
    if (blockIdx.x >= count)
        return;
    if (threadIdx.x == 0) {
        space.place = atomicAdd(&state->next_place, 1);
        space.runs_before = space.literals_before = 0;
    }
    __syncthreads();
    int place = space.place, index = tile_at(job, place);
    struct rect tile = tile_rect(index, job.now.width, job.now.height);
    load_tile(space, job, tile);
    __syncthreads();
    match_neighbours(space, bits_below(tile.width));
    struct motion_vector vector = {0, 0};
    if (job.choice == TILES_CHANGED)
        vector = match_old_picture(space, job, tile);
    __syncthreads();
    if (threadIdx.x < TILE_SIDE)
        space.row_sizes[threadIdx.x] = write_row_runs(space, tile);
    __syncthreads();

    row_ends ends(space);
    uint32_t sizes = ends.of(TILE_SIDE - 1);
    int literals_bytes = (sizes & LITERALS_MASK) * LITERAL_BYTES;
    if (threadIdx.x == 0) {
        atomicExch(&job.arrays.tile_sizes[place], sizes);
        tile_record_write(&job.arrays.records[place * TILE_RECORD_BYTES],
                          index - tile_at(job, place - 1) - 1, vector);
    }
    write_literals(space, ends, bits_below(tile.width));
    sum_earlier_tiles(space, job.arrays.tile_sizes);
    __syncthreads();
    copy_to_host(job.literals_host + space.literals_before, space.literals, literals_bytes,
                 threadIdx.x, THREADS);
    store_runs(space, ends, job.arrays.runs + space.runs_before);
    if (threadIdx.x == 0 && place == count - 1)
        state->sizes = {count, space.runs_before + (int)(sizes >> RUNS_SHIFT),
                        space.literals_before + literals_bytes};
}

/* All threads share the copying, and clear up for the next picture. */
static __global__ void send_front(tiles_job job)
{
    struct coder_state *state = job.arrays.state;
    int count = job.choice == TILES_CHANGED ? state->listed_tiles : job.most_tiles;
    struct section_sizes sizes = count ? state->sizes : section_sizes{};
    int thread = blockIdx.x * THREADS + threadIdx.x, threads = FRONT_BLOCKS * THREADS;
    uint8_t *runs_host = job.literals_host - sizes.runs_bytes;
    int records_bytes = count * TILE_RECORD_BYTES;
    copy_to_host(runs_host, job.arrays.runs, sizes.runs_bytes, thread, threads);
    copy_to_host(runs_host - records_bytes, job.arrays.records, records_bytes, thread, threads);
    for (int place = thread; place < count; place += threads)
        job.arrays.tile_sizes[place] = 0;
    if (thread == 0) {
        state->next_place = 0;
        *job.sizes_host = sizes;
    }
}

int launch_tile_coding(cuda_engine *cuda, const tiles_job &job, struct error *err)
{
    if (job.most_tiles > 0)
        TRY_CUDA(launch(cuda, code_tiles, job.most_tiles, THREADS, job));
    TRY_CUDA(launch(cuda, send_front, FRONT_BLOCKS, THREADS, job));
    return 0;
}
