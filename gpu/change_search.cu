/* Finds which tiles have changed and where their pixels came from, by codec/rules/motion.h. */
#include "gpu/coder.cuh"

#include "gpu/warps.cuh"

#define THREAD_ROWS 4
#define SCAN_THREAD_ROWS 8
#define ELECTION_THREADS 1024

static __device__ int tile_of_block()
{
    return blockIdx.y * gridDim.x + blockIdx.x;
}

/* A block copies and compares one tile, and clears its share of the anchor table. The barrier
 * gathers the threads' verdicts. */
static __global__ void take_tiles(change_job job)
{
    int x = blockIdx.x * TILE_SIDE + threadIdx.x, top = blockIdx.y * TILE_SIDE + threadIdx.y;
    uint32_t taken[TILE_SIDE / THREAD_ROWS], differences = 0;
#pragma unroll
    for (int i = 0; i < TILE_SIDE / THREAD_ROWS; i++) {
        int y = top + i * THREAD_ROWS;
        if (x < job.now.width && y < job.now.height) {
            taken[i] = pixel_clean(pixels_row(&job.from, y)[x], job.from.order);
            differences |= taken[i] ^ pixels_row(&job.old, y)[x];
        }
    }
#pragma unroll
    for (int i = 0; i < TILE_SIDE / THREAD_ROWS; i++) {
        int y = top + i * THREAD_ROWS;
        if (x < job.now.width && y < job.now.height && job.now.data != job.from.data)
            pixels_row(&job.now, y)[x] = taken[i];
    }
    int thread = threadIdx.y * TILE_SIDE + threadIdx.x, threads = TILE_SIDE * THREAD_ROWS;
    int tiles = gridDim.x * gridDim.y, slots = motion_table_slots(tiles);
    for (int slot = tile_of_block() * threads + thread; slot < slots; slot += tiles * threads)
        job.arrays.anchors[slot] = 0;
    bool changed = __syncthreads_or(differences != 0);
    if (thread == 0)
        job.arrays.changed[tile_of_block()] = changed;
    if (thread == 0 && changed)
        atomicAdd(&job.arrays.state->changed_tiles, 1);
}

static __device__ void add_vote(unsigned long long *votes, uint32_t packed_vector)
{
    for (int probe = 0; probe < VOTE_MAX_PROBES; probe++) {
        unsigned long long *slot = &votes[vote_slot(packed_vector, probe)];
        uint32_t holder = __ldcg(slot);
        holder = holder ? holder : atomicCAS(slot, 0, packed_vector);
        if (holder == 0 || holder == packed_vector) {
            atomicAdd(slot, ONE_VOTE);
            return;
        }
    }
}

/* A block scans the sampled rows of one tile, a thread for each pixel. Anchors of the old picture
 * enter the table, and those of the new one vote. */
template <enum scan_pass pass> static __global__ void scan_anchors(change_job job)
{
    int x = blockIdx.x * TILE_SIDE + threadIdx.x;
    struct coder_state *state = job.arrays.state;
    int *region_votes = &state->region_votes[motion_region(x, blockIdx.y * TILE_SIDE)];
    if (!job.arrays.changed[tile_of_block()] || x + ANCHOR_SPAN > job.now.width ||
        (pass == SCAN_NEW_AGAIN && *region_votes >= ENOUGH_VOTES))
        return;
    struct motion_memory memory = state->motion;
    struct motion_plan plan = motion_begin(&memory, state->changed_tiles);
    int groups = TILE_SIDE >> plan.row_shift;
    int rows = plan.search ? groups * motion_rows_per_group(pass, plan.row_shift) : 0;
    for (int row = threadIdx.y; row < rows; row += SCAN_THREAD_ROWS) {
        int y = motion_sample_row(pass, plan.row_shift, blockIdx.y * groups + row % groups,
                                  row / groups);
        if (y >= job.now.height)
            continue;
        const uint32_t *pixels = pixels_row(pass == SCAN_OLD ? &job.old : &job.now, y) + x;
        uint32_t hash = anchor_hash(pixels);
        if (pixels[0] == pixels[1] || !anchor_hash_is_rare(hash))
            continue;
        unsigned long long *table = job.arrays.anchors;
        struct anchor_slots slots = anchor_slots_of(hash, x, y, plan.table_bits);
        if (pass == SCAN_OLD) {
            atomicAdd(&table[slots.anywhere], anchor_entry(hash, x, y));
            atomicAdd(&table[slots.nearby], anchor_entry(hash, x, y));
        } else if (uint32_t packed_vector = anchor_match(reinterpret_cast<uint64_t *>(table), slots,
                                                         hash, x, y, &job.now, &job.old)) {
            add_vote(state->votes, packed_vector);
            if (pass == SCAN_NEW)
                atomicAdd(region_votes, 1);
        }
    }
}

/* The barriers guard one count for each warp. */
static __device__ void list_changed_tiles(const coder_arrays &arrays, int tiles)
{
    __shared__ uint32_t counts[WARP];
    for (int first = 0, listed = 0; first < tiles; first += ELECTION_THREADS) {
        int tile = first + threadIdx.x;
        bool changed = tile < tiles && arrays.changed[tile];
        uint32_t lanes = __ballot_sync(ALL_LANES, changed);
        if (lane_index() == 0)
            counts[warp_index()] = __popc(lanes);
        __syncthreads();
        int before = warp_sum(lane_index() < warp_index() ? counts[lane_index()] : 0);
        if (changed)
            arrays.list[listed + before + __popc(lanes & bits_below(lane_index()))] = tile;
        listed += __syncthreads_count(changed);
    }
}

/* One block lists the changed tiles, ranks the vectors that have enough votes, and clears up. Its
 * barriers separate gathering the candidates, ranking them, and using the winners. */
static __global__ void elect_vectors(change_job job)
{
    __shared__ unsigned long long candidates[VOTE_SLOTS];
    __shared__ int candidate_count;
    __shared__ struct motion_vectors found;
    struct coder_state *state = job.arrays.state;
    if (threadIdx.x == 0)
        candidate_count = 0;
    static_assert(REGION_COUNT == ELECTION_THREADS);
    state->region_votes[threadIdx.x] = 0;
    list_changed_tiles(job.arrays, tiles_across(job.now.width) * tiles_across(job.now.height));
    for (int slot = threadIdx.x; slot < VOTE_SLOTS; slot += ELECTION_THREADS) {
        unsigned long long votes = state->votes[slot];
        state->votes[slot] = 0;
        if (votes >= VOTES_NEEDED * ONE_VOTE)
            candidates[atomicAdd(&candidate_count, 1)] = votes;
    }
    __syncthreads();
    for (int i = threadIdx.x; i < candidate_count; i += ELECTION_THREADS) {
        int rank = 0;
        for (int j = 0; j < candidate_count && rank < MOTION_MAX_FOUND; j++)
            rank += candidates[j] > candidates[i];
        if (rank < MOTION_MAX_FOUND)
            found.list[rank] = vote_vector(candidates[i]);
    }
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    found.count = min(candidate_count, MOTION_MAX_FOUND);
    int changed_tiles = state->listed_tiles = state->changed_tiles;
    state->changed_tiles = 0;
    struct motion_memory memory = state->motion;
    bool searched = motion_begin(&memory, changed_tiles).search;
    state->vectors = searched ? motion_end(&memory, found, changed_tiles) : motion_vectors{};
    state->motion = memory;
}

int launch_change_search(cuda_engine *cuda, const change_job &job, struct error *err)
{
    dim3 blocks(tiles_across(job.now.width), tiles_across(job.now.height));
    TRY_CUDA(launch(cuda, take_tiles, blocks, dim3(TILE_SIDE, THREAD_ROWS), job));
    TRY(end_borrowing(cuda, err));
    for (auto scan : {scan_anchors<SCAN_OLD>, scan_anchors<SCAN_NEW>, scan_anchors<SCAN_NEW_AGAIN>})
        TRY_CUDA(launch(cuda, scan, blocks, dim3(TILE_SIDE, SCAN_THREAD_ROWS), job));
    TRY_CUDA(launch(cuda, elect_vectors, 1, ELECTION_THREADS, job));
    return 0;
}

static __global__ void keep_tiles(change_job job)
{
    int x = blockIdx.x * TILE_SIDE + threadIdx.x, top = blockIdx.y * TILE_SIDE;
    if (!job.arrays.changed[tile_of_block()] || x >= job.now.width)
        return;
#pragma unroll 4
    for (int y = top + threadIdx.y; y < min(top + TILE_SIDE, job.now.height); y += THREAD_ROWS)
        pixels_row(&job.old, y)[x] = __ldg(pixels_row(&job.now, y) + x);
}

int launch_keeping(cuda_engine *cuda, const change_job &job, struct error *err)
{
    dim3 blocks(tiles_across(job.now.width), tiles_across(job.now.height));
    TRY_CUDA(launch(cuda, keep_tiles, blocks, dim3(TILE_SIDE, THREAD_ROWS), job));
    return 0;
}
