/* Packs the rows' tokens into the bits of their blocks. */
#include "gpu/deflate.cuh"

struct stretch {
    const uint32_t *row, *tokens;
    int count, pixel_bytes;
    const symbol_code *codes;

    __device__ bit_string bits_of(int at) const
    {
        bit_string string = {};
        if (at >= count)
            return string;
        uint32_t token = __ldg(tokens + at);
        if (token & TOKEN_MATCH) {
            string.add(codes, token_length(token));
            string.add(codes, token_distance(token));
            return string;
        }
        uint32_t sample = pixel_bytes == 4 ? __ldg(row + token) : token;
        for (int byte = 0; byte < pixel_bytes; byte++)
            string.add(codes, {(int)(sample >> 8 * byte & 0xff)});
        return string;
    }
};

/* The barriers separate loading the codes, measuring the stretches, and writing them. */
template <enum png_samples samples>
static __global__ void __launch_bounds__(ROW_THREADS) write_rows(deflate_job job)
{
    __shared__ symbol_code codes[BLOCK_SYMBOLS];
    __shared__ uint32_t stretch_bits[ROW_STRETCHES];
    int index = blockIdx.y, row = blockIdx.x;
    if (row >= job.rows_of(index))
        return;
    const band_state &band = job.states_dev[index];
    const row_state &state = band.rows[row];
    stretch own = {job.filtered_dev + job.row_start(index, row),
                   job.tokens_dev + job.row_start(index, row) + warp_index() * job.stretch_pixels(),
                   state.stretch_tokens[warp_index()], png_pixel_bytes(samples), codes};
    for (int symbol = threadIdx.x; symbol < BLOCK_SYMBOLS; symbol += ROW_THREADS)
        codes[symbol] = band.codes[symbol];
    __syncthreads();
    uint32_t bits = 0;
#pragma unroll 4
    for (int at = lane_index(); at < own.count; at += WARP)
        bits += own.bits_of(at).count;
    bits = warp_sum(bits);
    if (lane_index() == 0)
        stretch_bits[warp_index()] = bits;
    __syncthreads();

    uint8_t *block = job.blocks_dev + index * job.slot_bytes;
    bit_string filter = {};
    filter.add(codes, {state.filter});
    if (threadIdx.x == 0)
        filter.merge_into(block, state.first_bit);
    uint32_t position = state.first_bit + filter.count +
                        warp_sum(lane_index() < warp_index() ? stretch_bits[lane_index()] : 0);
    for (int first = 0; first < own.count; first += WARP) {
        bit_string string = own.bits_of(first + lane_index());
        uint32_t end = position + warp_running_sum(string.count);
        string.merge_into(block, end - string.count);
        position = __shfl_sync(ALL_LANES, end, WARP - 1);
    }
}

int launch_row_writing(cuda_engine *cuda, const deflate_job &job, struct error *err)
{
    TRY_CUDA(launch(cuda, KERNEL_FOR(job.samples, write_rows), job.row_grid(), ROW_THREADS, job));
    return 0;
}
