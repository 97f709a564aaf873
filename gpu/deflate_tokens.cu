/* Filters the rows of a PNG and finds their matches. Rows are independent, and each has a warp. */
#include "gpu/deflate.cuh"

#define ROWS_PER_BLOCK 4
#define RECENT_BITS 11
#define LOOK_WINDOWS 3      /* of 32 pixels, for the end of a run */
#define LONGEST_RECENT 32   /* pixels: each is a step of one lane */
#define RUN_WORTH_TAKING 16 /* pixels, with no look for something longer */

static __device__ uint32_t sample_at(const deflate_job &job, int x, int y)
{
    if (x < 0 || y < 0)
        return 0;
    return png_sample(__ldg(pixels_row(&job.pixels, y) + x), job.pixels.order, job.samples);
}

static __device__ struct row_sums filter_row(const deflate_job &job, enum png_filter filter, int y,
                                             uint32_t *filtered)
{
    int width = job.pixels.width;
    struct row_sums sums = {};
#pragma unroll 8
    for (int x = lane_index(); x < width; x += WARP) {
        uint32_t sample = sample_at(job, x, y);
        if (filter == PNG_FILTER_PAETH)
            sample = paeth_residual(sample, sample_at(job, x - 1, y), sample_at(job, x, y - 1),
                                    sample_at(job, x - 1, y - 1));
        filtered[x] = sample;
        row_sums_add(&sums, sample, (width - x) * png_pixel_bytes(job.samples));
    }
    if (lane_index() == 0)
        row_sums_add(&sums, filter, png_row_bytes(width, job.samples));
    return {warp_sum(sums.plain), warp_sum(sums.weighted)};
}

/* A block takes a band. The first barrier gathers the case for Paeth, the second the rows' sums. */
static __global__ void __launch_bounds__(BAND_THREADS) filter_bands(deflate_job job)
{
    __shared__ int gains[WARP];
    __shared__ struct row_sums sums[PNG_BAND_ROWS];
    int index = blockIdx.x, top = job.bands_dev[index] * PNG_BAND_ROWS, rows = job.rows_of(index);
    int gain = 0, row = warp_index();
    for (int trial = FILTER_TRIAL_FIRST; trial < rows; trial += FILTER_TRIAL_STEP) {
        for (int x = 1 + threadIdx.x; x < job.pixels.width; x += BAND_THREADS)
            gain += paeth_gain(&job.pixels, job.samples, x, top + trial);
    }
    gain = warp_sum(gain);
    if (lane_index() == 0)
        gains[row] = gain;
    __syncthreads();
    enum png_filter filter = warp_sum(gains[lane_index()]) > 0 ? PNG_FILTER_PAETH : PNG_FILTER_NONE;
    if (row < rows) {
        struct row_sums own =
            filter_row(job, filter, top + row, job.filtered_dev + job.row_start(index, row));
        if (lane_index() == 0)
            sums[row] = own;
    }
    struct band_state *state = &job.states_dev[index];
    if (threadIdx.x < BLOCK_SYMBOLS)
        state->counts[threadIdx.x] = threadIdx.x == filter ? rows : 0;
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    uint32_t adler = 1;
    for (int i = 0; i < rows; i++)
        adler = adler_add_row(adler, sums[i], png_row_bytes(job.pixels.width, job.samples));
    state->adler = adler;
    state->filter = filter;
}

struct row_search {
    const uint32_t *row, *above; /* `above` is NULL if it is out of reach */
    int width, pixel_bytes, row_bytes, shortest_bytes;
    int *recent; /* by hash, one more than where it was last seen in this row */
};

struct match {
    int pixels, distance_bytes;
};

/* How many pixels from each lane's own equal those of `other`, which starts at `lowest`. */
static __device__ int run_length(const row_search &search, const uint32_t *other, int lowest,
                                 int start)
{
    int length = 0;
    bool running = true;
    for (int window = 0; window < LOOK_WINDOWS; window++) {
        int x = start + window * WARP + lane_index(), from = window ? 0 : lane_index();
        uint32_t same = __ballot_sync(ALL_LANES, x >= lowest && x < search.width &&
                                                     __ldg(search.row + x) == __ldg(other + x));
        int more = running ? bits_lowest(~(uint64_t)same >> from) : 0;
        length += more;
        running &= from + more == WARP;
        if (!__any_sync(ALL_LANES, running))
            break;
    }
    return length;
}

/* Looks up each lane's next pixels among those of earlier windows, and then enters them. */
static __device__ match recent_match(const row_search &search, int x, bool worth_a_look)
{
    const uint32_t *at = search.row + x;
    int key_pixels = search.pixel_bytes == 1 ? 4 : 2, room = search.width - x;
    uint32_t hash = 0;
    for (int i = 0; i < key_pixels && key_pixels <= room; i++)
        hash = (hash + __ldg(at + i) + 1) * 0x9e3779b1U;
    int *slot = &search.recent[hash >> (32 - RECENT_BITS)], seen = *slot - 1;
    __syncwarp();
    if (worth_a_look && key_pixels <= room)
        atomicMax(slot, x + 1);
    __syncwarp();
    match found = {0, (x - seen) * search.pixel_bytes};
    if (!worth_a_look || seen < 0 || found.distance_bytes > DEFLATE_WINDOW_BYTES)
        return found;
    while (found.pixels < min(room, LONGEST_RECENT) &&
           __ldg(at + found.pixels) == __ldg(search.row + seen + found.pixels))
        found.pixels++;
    return found;
}

/* Of equally long matches, the one to the left is the cheapest to write. */
static __device__ match best_match(const row_search &search, int start)
{
    int longest = DEFLATE_MAX_MATCH / search.pixel_bytes;
    match best = {min(run_length(search, search.row - 1, 1, start), longest), search.pixel_bytes};
    int above = search.above ? min(run_length(search, search.above, 0, start), longest) : 0;
    if (above > best.pixels)
        best = {above, search.row_bytes};
    match recent = recent_match(search, start + lane_index(), best.pixels < RUN_WORTH_TAKING);
    best = recent.pixels > best.pixels ? recent : best;
    return best.pixels * search.pixel_bytes >= search.shortest_bytes ? best : match{};
}

/* Follows the matches from the window's first pixel. Returns the lanes at which a token starts. */
static __device__ uint32_t walk_window(match own, int *pixels_covered)
{
    uint32_t matching = __ballot_sync(ALL_LANES, own.pixels > 0), starts = 0;
    int at = 0;
    while (at < WARP) {
        int next = min(at + bits_lowest(matching >> at), WARP - 1);
        starts |= bits_below(next + 1) & ~bits_below(at);
        at = next + max(__shfl_sync(ALL_LANES, own.pixels, next), 1);
    }
    *pixels_covered = at;
    return starts;
}

static __device__ void count_token(uint32_t *counts, uint32_t token, int pixel_bytes)
{
    if (token & TOKEN_MATCH) {
        atomicAdd(&counts[token_length(token).symbol], 1);
        atomicAdd(&counts[token_distance(token).symbol], 1);
        return;
    }
    for (int byte = 0; byte < pixel_bytes; byte++)
        atomicAdd(&counts[token >> 8 * byte & 0xff], 1);
}

static __device__ int find_row_tokens(const row_search &search, uint32_t *tokens, uint32_t *counts)
{
    int count = 0;
    for (int start = 0, covered; start < search.width; start += covered) {
        match own = best_match(search, start);
        uint32_t starts = walk_window(own, &covered) & bits_below(search.width - start);
        if (starts >> lane_index() & 1) {
            uint32_t token =
                own.pixels ? TOKEN_MATCH | own.pixels * search.pixel_bytes << TOKEN_LENGTH_SHIFT |
                                 (own.distance_bytes - 1)
                           : search.row[start + lane_index()];
            tokens[count + __popc(starts & bits_below(lane_index()))] = token;
            count_token(counts, token, search.pixel_bytes);
        }
        count += __popc(starts);
    }
    return count;
}

/* A block takes a few rows of one band, and counts their symbols between two barriers. */
static __global__ void find_tokens(deflate_job job)
{
    __shared__ int recent[ROWS_PER_BLOCK][1 << RECENT_BITS];
    __shared__ uint32_t counts[BLOCK_SYMBOLS];
    for (int symbol = threadIdx.x; symbol < BLOCK_SYMBOLS; symbol += blockDim.x)
        counts[symbol] = 0;
    for (int slot = lane_index(); slot < 1 << RECENT_BITS; slot += WARP)
        recent[warp_index()][slot] = 0;
    __syncthreads();
    int index = blockIdx.y, row = blockIdx.x * ROWS_PER_BLOCK + warp_index();
    struct band_state *state = &job.states_dev[index];
    row_search search = {.row = job.filtered_dev + job.row_start(index, row),
                         .width = job.pixels.width,
                         .pixel_bytes = png_pixel_bytes(job.samples),
                         .row_bytes = png_row_bytes(job.pixels.width, job.samples),
                         .shortest_bytes =
                             shortest_match(state->filter, png_pixel_bytes(job.samples)),
                         .recent = recent[warp_index()]};
    if (row > 0 && search.row_bytes <= DEFLATE_WINDOW_BYTES)
        search.above = search.row - search.width;
    if (row < job.rows_of(index))
        state->row_tokens[row] =
            find_row_tokens(search, job.tokens_dev + job.row_start(index, row), counts);
    __syncthreads();
    for (int symbol = threadIdx.x; symbol < BLOCK_SYMBOLS; symbol += blockDim.x) {
        if (counts[symbol])
            atomicAdd(&state->counts[symbol], counts[symbol]);
    }
}

int launch_token_search(cuda_engine *cuda, const deflate_job &job, int bands, struct error *err)
{
    TRY_CUDA(launch(cuda, filter_bands, bands, BAND_THREADS, job));
    TRY_CUDA(launch(cuda, find_tokens, dim3(PNG_BAND_ROWS / ROWS_PER_BLOCK, bands),
                    ROWS_PER_BLOCK * WARP, job));
    return 0;
}
