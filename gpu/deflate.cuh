/* What the three steps of a PNG's bands share: filtering, finding tokens, and writing blocks. */
#pragma once

#include "gpu/cuda_engine.cuh"

#include "codec/rules/huffman.h"
#include "gpu/warps.cuh"

#define BAND_THREADS (PNG_BAND_ROWS * WARP) /* a warp for each row */

/* A token is a pixel's sample, or this bit with a length in bytes above a distance less one. */
#define TOKEN_MATCH 0x80000000U
#define TOKEN_LENGTH_SHIFT 16

struct band_state {
    enum png_filter filter;
    uint32_t adler;
    int row_tokens[PNG_BAND_ROWS];
    uint32_t counts[BLOCK_SYMBOLS];
};

struct band_reply {
    uint32_t size, adler;
    enum png_filter filter;
};

/* The arrays have a part for each wanted band. */
struct deflate_job {
    struct pixels pixels;
    enum png_samples samples;
    const uint16_t *bands_dev; /* their numbers */
    struct band_state *states_dev;
    uint32_t *filtered_dev, *tokens_dev; /* one for each pixel */
    size_t slot_bytes;
    uint8_t *blocks_dev, *blocks_host;
    struct band_reply *replies_host;

    __device__ int rows_of(int index) const
    {
        return png_band_rows(bands_dev[index], pixels.height);
    }
    __device__ size_t row_start(int index, int row) const
    {
        return ((size_t)index * PNG_BAND_ROWS + row) * pixels.width;
    }
};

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

int launch_token_search(cuda_engine *cuda, const deflate_job &job, int bands, struct error *err);
int launch_block_writing(cuda_engine *cuda, const deflate_job &job, int bands, struct error *err);
