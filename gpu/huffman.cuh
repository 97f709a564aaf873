/* Builds a Huffman code with a thread for each symbol, and packs symbols into bits. */
#pragma once

#include "codec/rules/huffman.h"
#include "gpu/warps.cuh"

struct symbol_code {
    uint16_t bits; /* reversed, as deflate sends them lowest first */
    uint16_t length;
};

struct huffman_space {
    uint32_t keys[LITLEN_SYMBOLS], sorted[LITLEN_SYMBOLS], nodes[LITLEN_SYMBOLS];
    int at_depth[HUFFMAN_MAX_BITS + 1];
};

template <int symbols> static __device__ int count_below(const uint32_t *keys, uint32_t key)
{
    int count = 0;
#pragma unroll 32
    for (int other = 0; other < symbols; other++)
        count += keys[other] < key;
    return count;
}

/* Each inner node turns a leaf at its own depth into two below it. */
static __device__ inline void count_depth(huffman_space &space, int node, int root, int max_bits)
{
    int depth = 0;
    for (; node != root && depth < max_bits; depth++)
        node = space.nodes[node];
    atomicSub(&space.at_depth[depth], 1);
    atomicAdd(&space.at_depth[min(depth + 1, max_bits)], 2);
}

/* All threads of the block call this together. Only joining the tree is one thread's work. The
 * barriers separate weighing, sorting, joining, counting depths, limiting them, giving out lengths,
 * and giving out codes. */
template <int symbols>
static __device__ void huffman_build(huffman_space &space, const uint32_t *counts, int max_bits,
                                     symbol_code *codes)
{
    int symbol = threadIdx.x, rank = 0, length = 0;
    bool is_used = symbol < symbols && counts[symbol];
    if (symbol < symbols)
        space.keys[symbol] = is_used ? huffman_weight(counts[symbol], symbol) : UINT32_MAX;
    if (symbol <= max_bits)
        space.at_depth[symbol] = 0;
    int used = __syncthreads_count(is_used);
    if (is_used) {
        rank = count_below<symbols>(space.keys, space.keys[symbol]);
        space.sorted[rank] = space.keys[symbol];
    }
    __syncthreads();
    if (symbol == 0)
        huffman_join(space.sorted, used, space.nodes);
    __syncthreads();
    if (symbol < used - 1)
        count_depth(space, symbol, used - 2, max_bits);
    __syncthreads();
    if (symbol == 0)
        huffman_limit_depths(space.at_depth, max_bits);
    __syncthreads();
    if (is_used) {
        for (length = max_bits; rank >= space.at_depth[length]; length--)
            rank -= space.at_depth[length];
        space.keys[symbol] = huffman_weight(length, symbol);
    }
    __syncthreads();
    if (symbol < symbols) { /* codes go in order of length, and then of symbol */
        uint32_t place = count_below<symbols>(space.keys, space.keys[symbol]), code = 0;
        for (int shorter = 1; shorter < length; shorter++) {
            place -= space.at_depth[shorter];
            code = (code + space.at_depth[shorter]) << 1;
        }
        codes[symbol] = {(uint16_t)reverse_16_bits((code + place) << (16 - length)),
                         (uint16_t)length};
    }
    __syncthreads();
}

struct bit_string {
    uint64_t bits;
    int count;

    __device__ void add(const symbol_code *codes, struct deflate_symbol coded)
    {
        symbol_code code = codes[coded.symbol];
        bits |= (uint64_t)(code.bits | coded.extra << code.length) << count;
        count += code.length + coded.extra_bits;
    }

    /* Its place must hold zeros. */
    __device__ void merge_into(void *words, uint32_t position) const
    {
        unsigned long long *word = static_cast<unsigned long long *>(words) + position / 64;
        if (count > 0)
            atomicOr(word, bits << position % 64);
        if (position % 64 + count > 64)
            atomicOr(word + 1, bits >> (64 - position % 64));
    }
};
