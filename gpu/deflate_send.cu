/* Sends the bands to the host, spaced as in a file, and meanwhile sums them. So the host need not
 * touch their bytes. */
#include "gpu/deflate.cuh"

/* A CRC is a polynomial with x^0 in its top bit, and this is x^32. Appending a word adds it, and
 * then multiplies by that. */
#define CRC_WORD 0xedb88320U

static constexpr __host__ __device__ uint32_t crc_times_x(uint32_t crc)
{
    return crc >> 1 ^ (crc & 1 ? CRC_WORD : 0);
}

static constexpr __host__ __device__ uint32_t crc_product(uint32_t a, uint32_t b)
{
    uint32_t product = 0;
    for (int bit = 31; bit >= 0; bit--, b = crc_times_x(b))
        product ^= a >> bit & 1 ? b : 0;
    return product;
}

/* The factor for 2^doublings words. */
static constexpr __host__ __device__ uint32_t crc_words(int doublings)
{
    uint32_t factor = CRC_WORD;
    for (int i = 0; i < doublings; i++)
        factor = crc_product(factor, factor);
    return factor;
}

/* Joins the lanes' sums, of which each lies 2^doublings words before that of the lane below. */
template <int doublings, int step = 1> static __device__ uint32_t warp_crc(uint32_t crc)
{
    constexpr uint32_t factor = crc_words(doublings);
    crc ^= crc_product(__shfl_down_sync(ALL_LANES, crc, step), factor);
    if constexpr (2 * step < WARP)
        crc = warp_crc<doublings + 1, 2 * step>(crc);
    return crc;
}

/* Each thread takes every 1024th word, thread 0 the last. The result is thread 0's. */
static __device__ uint32_t chunk_crc(const uint8_t *data, int size)
{
    static_assert(BAND_THREADS == 1 << 10);
    constexpr uint32_t round_factor = crc_words(10);
    __shared__ uint32_t warp_crcs[WARP];
    int last = size / 4 - 1 - threadIdx.x;
    uint32_t crc = 0;
    for (int at = last % BAND_THREADS; at >= 0 && at <= last; at += BAND_THREADS)
        crc = crc_product(crc, round_factor) ^ reinterpret_cast<const uint32_t *>(data)[at] ^
              (at == 0 ? ~PNG_EMPTY_IDAT_CRC : 0);
    crc = warp_crc<0>(crc);
    if (lane_index() == 0)
        warp_crcs[warp_index()] = crc;
    __syncthreads();
    if (warp_index() > 0)
        return 0;
    crc = crc_product(warp_crc<5>(warp_crcs[lane_index()]), CRC_WORD);
    for (int bit = size / 4 * 32; bit < size * 8; bit++)
        crc = crc_times_x(crc ^ (data[bit / 8] >> bit % 8 & 1));
    return ~crc;
}

static __device__ uint32_t band_adler(const deflate_job &job, int index)
{
    int rows = job.rows_of(index);
    struct row_sums own = job.states_dev[index].rows[min(lane_index(), rows - 1)].sums;
    uint32_t adler = 1;
    for (int row = 0; row < rows; row++)
        adler = adler_add_row(
            adler,
            {__shfl_sync(ALL_LANES, own.plain, row), __shfl_sync(ALL_LANES, own.weighted, row)},
            png_row_bytes(job.pixels.width, job.samples));
    return adler;
}

/* Of a band's two blocks, the first copies and the second sums. */
static __global__ void __launch_bounds__(BAND_THREADS, 2) send_bands(deflate_job job)
{
    int index = blockIdx.x;
    const band_state &band = job.states_dev[index];
    const uint8_t *block = job.blocks_dev + index * job.slot_bytes;
    size_t offset = 0;
    for (int earlier = lane_index(); earlier < index; earlier += WARP)
        offset += job.states_dev[earlier].size + PNG_CHUNK_FRAME_BYTES;
    offset = (band.place.picture_index + 1) * PNG_FILE_FRAME_BYTES + warp_sum(offset);
    if (blockIdx.y == 0) {
        copy_to_host(job.blocks_host + offset, block, band.size, threadIdx.x, BAND_THREADS);
        return;
    }
    uint32_t crc = chunk_crc(block, band.size);
    if (warp_index() > 0)
        return;
    uint32_t adler = band_adler(job, index);
    if (lane_index() == 0)
        job.replies_host[index] = {offset, band.size, crc, adler,
                                   band.rows[0].filter != PNG_FILTER_NONE};
}

int launch_sending(cuda_engine *cuda, const deflate_job &job, struct error *err)
{
    TRY_CUDA(launch(cuda, send_bands, dim3(job.band_count, 2), BAND_THREADS, job));
    return 0;
}
