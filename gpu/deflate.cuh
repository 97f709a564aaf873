/* What the steps of a PNG's bands share: filtering, finding tokens, building codes, writing the
 * rows, and sending.
 *
 * A step has a block for each band, or for each row. In a row, a warp takes a stretch. */
#pragma once

#include "gpu/cuda_engine.cuh"

#include "gpu/huffman.cuh"

#define BAND_THREADS (PNG_BAND_ROWS * WARP)
#define ROW_STRETCHES 8
#define ROW_THREADS (ROW_STRETCHES * WARP)

/* A token is this bit with a length in bytes above a distance less one, or else a pixel's sample. A
 * sample with alpha needs that bit, so its token is its place in the filtered row. */
#define TOKEN_MATCH 0x80000000U
#define TOKEN_LENGTH_SHIFT 16

struct row_state {
    enum png_filter filter;
    struct row_sums sums;
    int stretch_tokens[ROW_STRETCHES];
    uint32_t counts[BLOCK_SYMBOLS];
    uint32_t first_bit;
};

struct band_state {
    struct band_place place;
    enum png_filter filter; /* of the rows that do not repeat */
    uint32_t size;
    struct symbol_code codes[BLOCK_SYMBOLS];
    struct row_state rows[PNG_BAND_ROWS];
};

struct band_reply {
    size_t offset;
    uint32_t size, crc, adler;
    bool reads_row_above;
};

/* The arrays have a part for each wanted band. */
struct deflate_job {
    struct pixels pixels; /* the first picture */
    enum png_samples samples;
    int band_count;
    const uint16_t *bands_dev; /* their numbers */
    struct band_state *states_dev;
    uint32_t *filtered_dev, *tokens_dev; /* one for each pixel */
    size_t slot_bytes;
    uint8_t *blocks_dev, *blocks_host;
    struct band_reply *replies_host;

    dim3 row_grid() const
    {
        return dim3(PNG_BAND_ROWS, band_count);
    }
    __device__ int rows_of(int index) const
    {
        return states_dev[index].place.rows;
    }
    __device__ size_t row_start(int index, int row) const
    {
        return ((size_t)index * PNG_BAND_ROWS + row) * pixels.width;
    }
    /* A whole number of the longest matches, so that cutting a plain row costs no token. */
    __device__ int stretch_pixels() const
    {
        return divide_up(pixels.width, ROW_STRETCHES * DEFLATE_MAX_MATCH) * DEFLATE_MAX_MATCH;
    }
};

/* The kernels that see every pixel are compiled for each kind of samples, so that their loops over
 * a pixel's bytes unroll. */
#define KERNEL_FOR(samples, kernel)                                                                \
    ((samples) == PNG_SAMPLES_RGB    ? &kernel<PNG_SAMPLES_RGB>                                    \
     : (samples) == PNG_SAMPLES_RGBA ? &kernel<PNG_SAMPLES_RGBA>                                   \
                                     : &kernel<PNG_SAMPLES_BLUE>)

static __device__ inline struct deflate_symbol token_length(uint32_t token)
{
    return length_symbol((token & ~TOKEN_MATCH) >> TOKEN_LENGTH_SHIFT);
}

/* Its symbol counts from the start of the block's symbols. */
static __device__ inline struct deflate_symbol token_distance(uint32_t token)
{
    struct deflate_symbol coded = distance_symbol((uint16_t)token + 1);
    coded.symbol += LITLEN_SYMBOLS;
    return coded;
}

int launch_filtering(cuda_engine *cuda, const deflate_job &job, struct error *err);
int launch_token_search(cuda_engine *cuda, const deflate_job &job, struct error *err);
int launch_code_building(cuda_engine *cuda, const deflate_job &job, struct error *err);
int launch_row_writing(cuda_engine *cuda, const deflate_job &job, struct error *err);
int launch_sending(cuda_engine *cuda, const deflate_job &job, struct error *err);
