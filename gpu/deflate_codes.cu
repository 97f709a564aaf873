/* Builds each band's Huffman codes. They tell where each row's bits go, so this also writes all of
 * the block but the rows. */
#include "gpu/deflate.cuh"

#define BLOCK_END_MAX_BYTES 16

struct code_space {
    huffman_space huffman;
    uint32_t counts[BLOCK_SYMBOLS], header_counts[HEADER_SYMBOLS];
    symbol_code codes[BLOCK_SYMBOLS], header_codes[HEADER_SYMBOLS];
    uint32_t run_starts[WARP]; /* a bit for each length that differs from the one before */
    uint32_t warp_bits[WARP], row_bits[PNG_BAND_ROWS];
    uint64_t header[BLOCK_HEADER_MAX_BYTES / 8];
};

static __device__ int extra_bits_of(int symbol)
{
    if (symbol >= LITLEN_SYMBOLS)
        return max((symbol - LITLEN_SYMBOLS) / 2 - 1, 0);
    return symbol == length_symbol(DEFLATE_MAX_MATCH).symbol ? 0 : max(symbol - 261, 0) / 4;
}

static __device__ void gather(code_space &space, const band_state &band, int rows)
{
    int own = threadIdx.x;
    if (own < BLOCK_SYMBOLS) {
        uint32_t count = 0;
#pragma unroll
        for (int row = 0; row < PNG_BAND_ROWS; row++)
            count += row < rows ? band.rows[row].counts[own] : 0;
        space.counts[own] = count;
    }
    if (own < HEADER_SYMBOLS)
        space.header_counts[own] = 0;
    if (own < BLOCK_HEADER_MAX_BYTES / 8)
        space.header[own] = 0;
    __syncthreads();
    if (own == 0)
        block_counts_complete(space.counts);
    __syncthreads();
}

/* What the header says at a symbol's place: a symbol of -1 if a repeat covers it. */
static __device__ struct deflate_symbol header_item(const code_space &space, int at)
{
    int word = at / WARP, length = space.codes[at].length;
    uint32_t through = 0xffffffffU >> (WARP - 1 - at % WARP), starts;
    for (starts = space.run_starts[word] & through; !starts;)
        starts = space.run_starts[--word];
    int first = word * WARP + bits_highest(starts) + (length > 0); /* that a repeat can cover */
    for (word = at / WARP, starts = space.run_starts[word] & ~through; !starts;)
        starts = space.run_starts[++word];
    int end = word * WARP + __ffs(starts) - 1, longest = header_longest_repeat(length);
    int into = (at - first) % longest, times = min(end - at + into, longest);
    if (at < first || times < HEADER_SHORTEST_REPEAT)
        return {length};
    return into == 0 ? header_repeat(length, times) : deflate_symbol{-1};
}

/* Returns its bits. The barriers separate finding runs, counting, measuring and writing. */
static __device__ uint32_t write_header(code_space &space)
{
    int at = threadIdx.x;
    uint32_t starts =
        __ballot_sync(ALL_LANES, at == 0 || at >= BLOCK_SYMBOLS ||
                                     space.codes[at].length != space.codes[at - 1].length);
    if (lane_index() == 0)
        space.run_starts[warp_index()] = starts;
    __syncthreads();
    struct deflate_symbol item = at < BLOCK_SYMBOLS ? header_item(space, at) : deflate_symbol{-1};
    if (item.symbol >= 0)
        atomicAdd(&space.header_counts[item.symbol], 1);
    __syncthreads();
    huffman_build<HEADER_SYMBOLS>(space.huffman, space.header_counts, HEADER_MAX_BITS,
                                  space.header_codes);
    bit_string string = {};
    if (item.symbol >= 0)
        string.add(space.header_codes, item);
    uint32_t end = warp_running_sum(string.count);
    if (lane_index() == WARP - 1)
        space.warp_bits[warp_index()] = end;
    __syncthreads();

    static constexpr uint8_t order[] = HEADER_SYMBOL_ORDER;
    const uint32_t lead = HEADER_START_BITS + HEADER_SYMBOLS * HEADER_LENGTH_BITS;
    if (at == 0)
        bit_string{HEADER_START, HEADER_START_BITS}.merge_into(space.header, 0);
    if (at < HEADER_SYMBOLS)
        bit_string{space.header_codes[order[at]].length, HEADER_LENGTH_BITS}.merge_into(
            space.header, HEADER_START_BITS + at * HEADER_LENGTH_BITS);
    uint32_t warp_bits = space.warp_bits[lane_index()];
    end += lead + warp_sum(lane_index() < warp_index() ? warp_bits : 0);
    string.merge_into(space.header, end - string.count);
    return lead + warp_sum(warp_bits);
}

static __device__ void measure_row(code_space &space, const band_state &band, int row, int rows)
{
    uint32_t bits = 0;
#pragma unroll
    for (int symbol = lane_index(); symbol < BLOCK_SYMBOLS; symbol += WARP) {
        uint32_t count = row < rows ? band.rows[row].counts[symbol] : 0;
        bits += count * (space.codes[symbol].length + extra_bits_of(symbol));
    }
    bits = warp_sum(bits);
    if (lane_index() == 0)
        space.row_bits[row] = bits;
}

/* A block takes a band. The barriers separate measuring, clearing room for the rows to be merged
 * into, and ending the block. */
static __global__ void __launch_bounds__(BAND_THREADS) build_codes(deflate_job job)
{
    __shared__ code_space space;
    int index = blockIdx.x, rows = job.rows_of(index);
    band_state &band = job.states_dev[index];
    gather(space, band, rows);
    huffman_build<LITLEN_SYMBOLS>(space.huffman, space.counts, HUFFMAN_MAX_BITS, space.codes);
    huffman_build<DISTANCE_SYMBOLS>(space.huffman, space.counts + LITLEN_SYMBOLS, HUFFMAN_MAX_BITS,
                                    space.codes + LITLEN_SYMBOLS);
    if (threadIdx.x < BLOCK_SYMBOLS)
        band.codes[threadIdx.x] = space.codes[threadIdx.x];
    measure_row(space, band, warp_index(), rows);
    uint32_t header_bits = write_header(space);
    __syncthreads();

    uint32_t own_bits = space.row_bits[lane_index()];
    uint32_t end = header_bits + warp_running_sum(own_bits);
    uint32_t bits = __shfl_sync(ALL_LANES, end, WARP - 1);
    if (threadIdx.x < rows)
        band.rows[threadIdx.x].first_bit = end - own_bits;
    uint8_t *block = job.blocks_dev + index * job.slot_bytes;
    for (uint32_t at = threadIdx.x; 8 * at < bits / 8 + BLOCK_END_MAX_BYTES; at += BAND_THREADS)
        reinterpret_cast<uint64_t *>(block)[at] = 64 * at < header_bits ? space.header[at] : 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        struct bit_writer writer = {block + bits / 8, block[bits / 8], (int)(bits % 8)};
        block_end_write(&writer, space.codes[END_OF_BLOCK].bits, space.codes[END_OF_BLOCK].length);
        band.size = writer.at - block;
    }
}

int launch_code_building(cuda_engine *cuda, const deflate_job &job, struct error *err)
{
    TRY_CUDA(launch(cuda, build_codes, job.band_count, BAND_THREADS, job));
    return 0;
}
