/* Finds the matches in the filtered rows of a PNG, and counts each row's symbols. */
#include "gpu/deflate.cuh"

#define SEEN_BITS 11
#define MASK_WORDS (PICTURE_MAX_SIDE / WARP + 2)
#define LONGEST_SEEN 32     /* pixels: each is a step of one lane */
#define RUN_WORTH_TAKING 16 /* pixels, with no look for something longer */

/* What is known of a row before the search, so that all its stretches can be searched at once. */
struct row_survey {
    uint32_t like_left[MASK_WORDS], like_above[MASK_WORDS]; /* a bit for each pixel */
    int first_places[1 << SEEN_BITS];                       /* by the hash of some pixels */
};

struct row_search {
    const uint32_t *row, *above; /* `above` is NULL if it is out of reach */
    int width, pixel_bytes, above_bytes, shortest_bytes;
    int key_pixels; /* two, or four that are gray or filtered, and so more alike */
    int end;        /* of the warp's stretch */
    row_survey *survey;
};

struct match {
    int pixels, distance_bytes;
};

static __device__ int run_length(const uint32_t *mask, int x, int room)
{
    int length = 0;
    for (const uint32_t *word = mask + x / WARP; length < room; word++, length += WARP) {
        uint32_t unlike = ~__funnelshift_r(word[0], word[1], x);
        if (unlike)
            return min(length + __ffs(unlike) - 1, room);
    }
    return max(room, 0);
}

/* The entry for the next few pixels. NULL if the row ends before. */
static __device__ int *first_place_of(const row_search &search, int x)
{
    if (x + search.key_pixels > search.width)
        return nullptr;
    uint32_t hash = 0;
#pragma unroll
    for (int i = 0; i < 4 && i < search.key_pixels; i++)
        hash = (hash + __ldg(search.row + x + i) + 1) * 0x9e3779b1U;
    return &search.survey->first_places[hash >> (32 - SEEN_BITS)];
}

static __device__ void survey_row(const row_search &search)
{
    for (int x = threadIdx.x; x - lane_index() < search.width + WARP; x += ROW_THREADS) {
        bool inside = x < search.width;
        uint32_t sample = inside ? __ldg(search.row + x) : 0;
        uint32_t left =
            __ballot_sync(ALL_LANES, inside && x && sample == __ldg(search.row + x - 1));
        uint32_t above =
            __ballot_sync(ALL_LANES, inside && search.above && sample == __ldg(search.above + x));
        if (lane_index() == 0) {
            search.survey->like_left[x / WARP] = left;
            search.survey->like_above[x / WARP] = above;
        }
        /* No match is looked for from inside a run of one colour. */
        if (int *place = ~left >> lane_index() & 3 ? first_place_of(search, x) : nullptr)
            atomicMin(place, x);
    }
}

static __device__ match seen_match(const row_search &search, int x)
{
    const int *place = first_place_of(search, x);
    int seen = place ? *place : x, room = min(search.end - x, LONGEST_SEEN);
    match found = {0, (x - seen) * search.pixel_bytes};
    if (seen >= x || found.distance_bytes > DEFLATE_WINDOW_BYTES)
        return found;
    while (found.pixels < room &&
           __ldg(search.row + x + found.pixels) == __ldg(search.row + seen + found.pixels))
        found.pixels++;
    return found;
}

/* Of equally long matches, the one to the left is the cheapest to write. */
static __device__ match best_match(const row_search &search, int x)
{
    int room = min(search.end - x, DEFLATE_MAX_MATCH / search.pixel_bytes);
    match best = {run_length(search.survey->like_left, x, room), search.pixel_bytes};
    int above = run_length(search.survey->like_above, x, room);
    if (above > best.pixels)
        best = {above, search.above_bytes};
    /* The first lane's match passes over those that it covers. */
    int covered = __shfl_sync(ALL_LANES, best.pixels, 0);
    if (best.pixels < RUN_WORTH_TAKING && (covered < RUN_WORTH_TAKING || lane_index() >= covered)) {
        match seen = seen_match(search, x);
        best = seen.pixels > best.pixels ? seen : best;
    }
    return best.pixels * search.pixel_bytes >= search.shortest_bytes ? best : match{};
}

/* Follows the matches from the window's first pixel. Returns the lanes at which a token starts.
 * Each lane doubles the steps that it knows, so that the walk takes five rounds at most. */
static __device__ uint32_t walk_window(match own, int *pixels_covered)
{
    uint32_t starts = 1U << lane_index();
    int next = lane_index() + max(own.pixels, 1);
    while ((*pixels_covered = __shfl_sync(ALL_LANES, next, 0)) < WARP) {
        int from = next < WARP ? next : lane_index();
        starts |= __shfl_sync(ALL_LANES, starts, from);
        next = __shfl_sync(ALL_LANES, next, from);
    }
    return __shfl_sync(ALL_LANES, starts, 0);
}

/* Counts the symbols of a token, and returns it. */
static __device__ uint32_t take_token(const row_search &search, int x, match found,
                                      uint32_t *counts)
{
    if (found.pixels) {
        uint32_t token = TOKEN_MATCH | found.pixels * search.pixel_bytes << TOKEN_LENGTH_SHIFT |
                         (found.distance_bytes - 1);
        atomicAdd(&counts[token_length(token).symbol], 1);
        atomicAdd(&counts[token_distance(token).symbol], 1);
        return token;
    }
    uint32_t sample = __ldg(search.row + x);
    for (int byte = 0; byte < search.pixel_bytes; byte++)
        atomicAdd(&counts[sample >> 8 * byte & 0xff], 1);
    return search.pixel_bytes == 4 ? x : sample;
}

static __device__ int find_stretch_tokens(const row_search &search, int start, uint32_t *tokens,
                                          uint32_t *counts)
{
    int count = 0;
    for (int covered; start < search.end; start += covered) {
        int x = start + lane_index();
        match own = best_match(search, x);
        uint32_t starts = walk_window(own, &covered) & __ballot_sync(ALL_LANES, x < search.end);
        if (starts >> lane_index() & 1)
            tokens[count + __popc(starts & ((1U << lane_index()) - 1))] =
                take_token(search, x, own, counts);
        count += __popc(starts);
    }
    return count;
}

/* The row above is the last that is there as it is. */
static __device__ void find_row_above(row_search *search, const band_state &band, int row,
                                      int row_bytes)
{
    uint32_t whole = __ballot_sync(ALL_LANES, lane_index() < row &&
                                                  band.rows[lane_index()].filter != PNG_FILTER_UP);
    int rows_up = row - bits_highest(whole | 1);
    search->above_bytes = rows_up * row_bytes;
    if (whole && search->above_bytes <= DEFLATE_WINDOW_BYTES)
        search->above = search->row - rows_up * search->width;
}

/* The barriers separate clearing the tables, surveying, searching, and keeping the counts. */
template <enum png_samples samples>
static __global__ void __launch_bounds__(ROW_THREADS) find_tokens(deflate_job job)
{
    __shared__ row_survey survey;
    __shared__ uint32_t counts[BLOCK_SYMBOLS];
    int index = blockIdx.y, row = blockIdx.x, start = warp_index() * job.stretch_pixels();
    if (row >= job.rows_of(index))
        return;
    band_state &band = job.states_dev[index];
    row_state &state = band.rows[row];
    for (int symbol = threadIdx.x; symbol < BLOCK_SYMBOLS; symbol += ROW_THREADS)
        counts[symbol] = symbol == state.filter;
    for (int slot = threadIdx.x; slot < 1 << SEEN_BITS; slot += ROW_THREADS)
        survey.first_places[slot] = PICTURE_MAX_SIDE;
    __syncthreads();
    row_search search = {.row = job.filtered_dev + job.row_start(index, row),
                         .width = job.pixels.width,
                         .pixel_bytes = png_pixel_bytes(samples),
                         .shortest_bytes = shortest_match(band.filter, png_pixel_bytes(samples)),
                         .key_pixels =
                             samples == PNG_SAMPLES_BLUE || band.filter != PNG_FILTER_NONE ? 4 : 2,
                         .end = min(start + job.stretch_pixels(), job.pixels.width),
                         .survey = &survey};
    if (state.filter != PNG_FILTER_UP)
        find_row_above(&search, band, row, png_row_bytes(job.pixels.width, samples));
    survey_row(search);
    __syncthreads();
    int count = find_stretch_tokens(search, start,
                                    job.tokens_dev + job.row_start(index, row) + start, counts);
    if (lane_index() == 0)
        state.stretch_tokens[warp_index()] = count;
    __syncthreads();
    for (int symbol = threadIdx.x; symbol < BLOCK_SYMBOLS; symbol += ROW_THREADS)
        state.counts[symbol] = counts[symbol];
}

int launch_token_search(cuda_engine *cuda, const deflate_job &job, struct error *err)
{
    TRY_CUDA(launch(cuda, KERNEL_FOR(job.samples, find_tokens), job.row_grid(), ROW_THREADS, job));
    return 0;
}
