/* Builds each band's Huffman codes, packs its tokens into bits, and sends those to the host. */
#include "gpu/deflate.cuh"

#define BLOCK_END_MAX_BYTES 16

struct block_space {
    uint32_t counts[BLOCK_SYMBOLS], weights[BLOCK_SYMBOLS], nodes[BLOCK_SYMBOLS];
    uint16_t codes[BLOCK_SYMBOLS];
    uint8_t lengths[BLOCK_SYMBOLS];
    uint32_t row_bits[PNG_BAND_ROWS];
    uint8_t header[BLOCK_HEADER_MAX_BYTES];
    uint32_t header_bits, size;
};

/* The two alphabets lie one after the other in every array. */
struct alphabet {
    int first, size;
};

static __device__ alphabet alphabet_of(int symbol)
{
    return symbol < LITLEN_SYMBOLS ? alphabet{0, LITLEN_SYMBOLS}
                                   : alphabet{LITLEN_SYMBOLS, DISTANCE_SYMBOLS};
}

/* A thread for each symbol sorts by counting the lighter ones; then one for each alphabet builds
 * its code. The barriers separate loading, completing, sorting and building. */
static __device__ void build_codes(block_space &space, const band_state &state)
{
    int symbol = threadIdx.x, used = 0;
    alphabet own = alphabet_of(symbol);
    if (symbol < BLOCK_SYMBOLS) {
        space.counts[symbol] = state.counts[symbol];
        space.lengths[symbol] = 0;
    }
    __syncthreads();
    if (symbol == 0)
        block_counts_complete(space.counts);
    __syncthreads();
    if (symbol < BLOCK_SYMBOLS) {
        uint32_t weight = huffman_weight(space.counts[symbol], symbol - own.first);
        int lighter = 0;
        for (int other = 0; other < own.size; other++) {
            uint32_t count = space.counts[own.first + other];
            used += count > 0;
            lighter += count > 0 && huffman_weight(count, other) < weight;
        }
        if (space.counts[symbol])
            space.weights[own.first + lighter] = weight;
    }
    __syncthreads();
    if (symbol == own.first) {
        huffman_lengths(&space.weights[symbol], used, HUFFMAN_MAX_BITS, &space.nodes[symbol],
                        &space.lengths[symbol]);
        huffman_codes(&space.lengths[symbol], own.size, &space.codes[symbol]);
    }
    __syncthreads();
}

struct bit_string {
    uint64_t bits;
    int count;

    __device__ void add(const block_space &space, struct deflate_symbol coded)
    {
        int length = space.lengths[coded.symbol];
        bits |= (uint64_t)(space.codes[coded.symbol] | coded.extra << length) << count;
        count += length + coded.extra_bits;
    }
};

struct token_row {
    const uint32_t *tokens;
    int count; /* with the filter's number, which comes first */
    int pixel_bytes;
    enum png_filter filter;
};

static __device__ bit_string bits_of(const block_space &space, const token_row &row, int at)
{
    bit_string string = {};
    if (at >= row.count)
        return string;
    uint32_t token = at == 0 ? row.filter : row.tokens[at - 1];
    if (token & TOKEN_MATCH) {
        string.add(space, token_length(token));
        string.add(space, token_distance(token));
        return string;
    }
    for (int byte = 0; byte < (at == 0 ? 1 : row.pixel_bytes); byte++)
        string.add(space, {(int)(token >> 8 * byte & 0xff)});
    return string;
}

static __device__ void write_row(const block_space &space, const token_row &row, uint32_t position,
                                 uint8_t *block)
{
    unsigned long long *words = reinterpret_cast<unsigned long long *>(block);
    for (int first = 0; first < row.count; first += WARP) {
        bit_string string = bits_of(space, row, first + lane_index());
        uint32_t end = position + warp_running_sum(string.count), start = end - string.count;
        if (string.count > 0)
            atomicOr(&words[start / 64], string.bits << start % 64);
        if (start % 64 + string.count > 64)
            atomicOr(&words[start / 64 + 1], string.bits >> (64 - start % 64));
        position = __shfl_sync(ALL_LANES, end, WARP - 1);
    }
}

static __device__ void write_header(block_space &space)
{
    struct bit_writer writer = {space.header};
    block_header_write(&writer, space.lengths);
    *writer.at = writer.pending;
    space.header_bits = 8 * (writer.at - space.header) + writer.pending_bits;
}

/* A block takes a band, and a warp a row. The barriers separate measuring the rows, clearing room
 * for them, writing them, ending the block, and sending it. */
static __global__ void __launch_bounds__(BAND_THREADS) write_blocks(deflate_job job)
{
    __shared__ block_space space;
    int index = blockIdx.x, y = warp_index();
    const band_state &state = job.states_dev[index];
    build_codes(space, state);

    token_row row = {job.tokens_dev + job.row_start(index, y),
                     y < job.rows_of(index) ? 1 + state.row_tokens[y] : 0,
                     png_pixel_bytes(job.samples), state.filter};
    uint32_t row_bits = 0;
#pragma unroll 4
    for (int at = lane_index(); at < row.count; at += WARP)
        row_bits += bits_of(space, row, at).count;
    row_bits = warp_sum(row_bits);
    if (lane_index() == 0)
        space.row_bits[y] = row_bits;
    if (threadIdx.x == 0)
        write_header(space);
    __syncthreads();

    uint32_t ends = space.header_bits + warp_running_sum(space.row_bits[lane_index()]);
    uint32_t all_bits = __shfl_sync(ALL_LANES, ends, WARP - 1);
    uint8_t *block = job.blocks_dev + index * job.slot_bytes;
    for (uint32_t at = 4 * threadIdx.x; at < all_bits / 8 + BLOCK_END_MAX_BYTES;
         at += 4 * BAND_THREADS) {
        uint32_t word = 0;
        for (uint32_t byte = 0; byte < 4 && at + byte <= space.header_bits / 8; byte++)
            word |= space.header[at + byte] << 8 * byte;
        *reinterpret_cast<uint32_t *>(block + at) = word;
    }
    __syncthreads();
    write_row(space, row, __shfl_sync(ALL_LANES, ends, y) - row_bits, block);
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        struct bit_writer writer = {block + all_bits / 8, block[all_bits / 8], (int)(all_bits % 8)};
        block_end_write(&writer, space.codes[END_OF_BLOCK], space.lengths[END_OF_BLOCK]);
        space.size = writer.at - block;
        job.replies_host[index] = {space.size, state.adler, state.filter};
    }
    __syncthreads();
    copy_to_host(job.blocks_host + index * job.slot_bytes, block, space.size, threadIdx.x,
                 BAND_THREADS);
}

int launch_block_writing(cuda_engine *cuda, const deflate_job &job, int bands, struct error *err)
{
    TRY_CUDA(launch(cuda, write_blocks, bands, BAND_THREADS, job));
    return 0;
}
