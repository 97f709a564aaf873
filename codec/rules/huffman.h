/* What every engine needs to build Huffman codes, and to frame a dynamic deflate block. */
#pragma once

#include "codec/rules/deflate.h"

#define HUFFMAN_MAX_BITS 15
#define HEADER_SYMBOLS 19
#define HEADER_MAX_BITS 7
#define BLOCK_SYMBOLS (LITLEN_SYMBOLS + DISTANCE_SYMBOLS)
#define BLOCK_HEADER_MAX_BYTES 320

/* A used symbol, as its count above its number. */
#define WEIGHT_SYMBOL_BITS 9

PORTABLE uint32_t huffman_weight(uint32_t count, int symbol)
{
    return count << WEIGHT_SYMBOL_BITS | (uint32_t)symbol;
}

/* Joins two or more weights in rising order into a tree, of `used` - 1 inner nodes. The last is the
 * root, and each of the others ends up with its parent's index. */
PORTABLE void huffman_join(const uint32_t *weights, int used, uint32_t *nodes)
{
    /* Inner nodes arise in order of weight, so two queues do for a heap. */
    int leaf = 0, inner = 0;
    for (int made = 0; made < used - 1; made++) {
        uint32_t sum = 0;
        for (int child = 0; child < 2; child++) {
            uint32_t leaf_weight = leaf < used ? weights[leaf] >> WEIGHT_SYMBOL_BITS : UINT32_MAX;
            if (inner < made && nodes[inner] < leaf_weight) {
                sum += nodes[inner];
                nodes[inner++] = (uint32_t)made;
            } else {
                sum += leaf_weight;
                leaf++;
            }
        }
        nodes[made] = sum;
    }
}

/* `at_depth` counts the leaves, the deeper ones at `max_bits`. This makes room for those. */
PORTABLE void huffman_limit_depths(int *at_depth, int max_bits)
{
    int excess = -(1 << max_bits);
    for (int depth = 1; depth <= max_bits; depth++)
        excess += at_depth[depth] << (max_bits - depth);
    for (; excess > 0; excess--) { /* pair a leaf that was cut short with a shallower one */
        int depth = max_bits - 1;
        while (!at_depth[depth])
            depth--;
        at_depth[depth]--;
        at_depth[depth + 1] += 2;
        at_depth[max_bits]--;
    }
}

PORTABLE uint32_t reverse_16_bits(uint32_t bits)
{
#ifdef __CUDA_ARCH__
    return __brev(bits) >> 16;
#else
    bits = (bits & 0x5555) << 1 | (bits >> 1 & 0x5555);
    bits = (bits & 0x3333) << 2 | (bits >> 2 & 0x3333);
    bits = (bits & 0x0f0f) << 4 | (bits >> 4 & 0x0f0f);
    return (bits & 0xff) << 8 | bits >> 8;
#endif
}

struct bit_writer {
    uint8_t *at;
    uint64_t pending;
    int pending_bits; /* under 8 between calls */
};

PORTABLE void bits_put(struct bit_writer *writer, uint32_t bits, int count)
{
    writer->pending |= (uint64_t)bits << writer->pending_bits;
    for (writer->pending_bits += count; writer->pending_bits >= 8; writer->pending_bits -= 8) {
        *writer->at++ = (uint8_t)writer->pending;
        writer->pending >>= 8;
    }
}

/* A header lists the code lengths, with three more symbols for repeats. */
#define HEADER_SYMBOL_ORDER                                                                        \
    {                                                                                              \
        16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15                           \
    }
#define HEADER_LENGTH_BITS 3
#define HEADER_START_BITS 17
#define HEADER_START /* not final, dynamic, and how many symbols each code has */                  \
    (4 | (LITLEN_SYMBOLS - 257) << 3 | (DISTANCE_SYMBOLS - 1) << 8 | (HEADER_SYMBOLS - 4) << 13)
#define HEADER_SHORTEST_REPEAT 3

PORTABLE int header_longest_repeat(int length)
{
    return length ? 6 : 138;
}

/* Zeros, or copies of the length before. */
PORTABLE struct deflate_symbol header_repeat(int length, int times)
{
    struct deflate_symbol copies = {16, 2, times - 3}, zeros = {17, 3, times - 3},
                          many_zeros = {18, 7, times - 11};
    return length ? copies : times < 11 ? zeros : many_zeros;
}

/* Every code needs two symbols. A band always has a filter byte besides the end of its block. */
PORTABLE void block_counts_complete(uint32_t *counts)
{
    counts[END_OF_BLOCK] = 1;
    counts[LITLEN_SYMBOLS] |= 1;
    counts[LITLEN_SYMBOLS + 2] |= 1;
}

/* Ends the block, and reaches a byte boundary with an empty stored one. */
PORTABLE void block_end_write(struct bit_writer *writer, uint32_t end_code, int end_length)
{
    bits_put(writer, end_code, end_length + 3);
    bits_put(writer, 0, -writer->pending_bits & 7);
    bits_put(writer, 0xffff0000, 32);
}
