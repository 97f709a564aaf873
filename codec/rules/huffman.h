/* Builds Huffman codes and writes the head of a dynamic deflate block. */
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

/* For short lists. */
PORTABLE int huffman_sort(const uint32_t *counts, int symbols, uint32_t *weights)
{
    int used = 0;
    for (int symbol = 0; symbol < symbols; symbol++) {
        if (!counts[symbol])
            continue;
        uint32_t weight = huffman_weight(counts[symbol], symbol);
        int at = used++;
        for (; at > 0 && weights[at - 1] > weight; at--)
            weights[at] = weights[at - 1];
        weights[at] = weight;
    }
    return used;
}

/* Counts the leaves at each depth, the deeper ones at `max_bits`. `nodes` has room for `used`. */
PORTABLE void huffman_count_depths(const uint32_t *weights, int used, int max_bits, uint32_t *nodes,
                                   int *at_depth)
{
    /* Inner nodes arise in order of weight, so two queues do for a heap. A node that has been
     * joined holds its parent's index, and later its own depth. */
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
    nodes[used - 2] = 0;
    at_depth[1] = 2;
    for (int node = used - 3; node >= 0; node--) {
        int depth = (int)(nodes[node] = nodes[nodes[node]] + 1);
        at_depth[min_int(depth, max_bits)]--;
        at_depth[min_int(depth + 1, max_bits)] += 2;
    }
}

/* Sets the length of each used symbol, from two or more weights in rising order. */
PORTABLE void huffman_lengths(const uint32_t *weights, int used, int max_bits, uint32_t *nodes,
                              uint8_t *lengths)
{
    int at_depth[HUFFMAN_MAX_BITS + 1] = {0};
    huffman_count_depths(weights, used, max_bits, nodes, at_depth);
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
    int next = 0;
    for (int depth = max_bits; depth > 0; depth--) {
        for (int left = at_depth[depth]; left > 0; left--)
            lengths[weights[next++] & ((1 << WEIGHT_SYMBOL_BITS) - 1)] = (uint8_t)depth;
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

/* The canonical codes, reversed, as deflate sends them lowest bit first. */
PORTABLE void huffman_codes(const uint8_t *lengths, int symbols, uint16_t *codes)
{
    uint32_t next[HUFFMAN_MAX_BITS + 1] = {0};
    for (int symbol = 0; symbol < symbols; symbol++)
        next[lengths[symbol]]++;
    uint32_t code = 0;
    for (int length = 1; length <= HUFFMAN_MAX_BITS; length++) {
        uint32_t count = next[length];
        next[length] = code;
        code = (code + count) << 1;
    }
    for (int symbol = 0; symbol < symbols; symbol++) {
        int length = lengths[symbol];
        codes[symbol] = (uint16_t)(length ? reverse_16_bits(next[length]++) >> (16 - length) : 0);
    }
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

/* Shortens the code lengths by their repeats, into symbols with the repeat count above bit 5. */
PORTABLE int header_squeeze(const uint8_t *lengths, uint16_t *items, uint32_t *counts)
{
    int count = 0;
    for (int at = 0; at < BLOCK_SYMBOLS;) {
        int length = lengths[at], same = 1;
        bool repeats = length == 0 || (at > 0 && lengths[at - 1] == length);
        while (repeats && at + same < BLOCK_SYMBOLS && lengths[at + same] == length &&
               same < (length ? 6 : 138))
            same++;
        int symbol = same < 3 ? length : length ? 16 : same < 11 ? 17 : 18;
        int extra = same < 3 ? 0 : same - (symbol == 18 ? 11 : 3);
        items[count++] = (uint16_t)(symbol | extra << 5);
        counts[symbol]++;
        at += same < 3 ? 1 : same;
    }
    return count;
}

/* `lengths` holds those of the literals and lengths, then those of the distances. */
PORTABLE void block_header_write(struct bit_writer *writer, const uint8_t *lengths)
{
    uint16_t items[BLOCK_SYMBOLS], codes[HEADER_SYMBOLS];
    uint32_t counts[HEADER_SYMBOLS] = {0}, weights[HEADER_SYMBOLS], nodes[HEADER_SYMBOLS];
    uint8_t header_lengths[HEADER_SYMBOLS] = {0};
    int item_count = header_squeeze(lengths, items, counts);
    huffman_lengths(weights, huffman_sort(counts, HEADER_SYMBOLS, weights), HEADER_MAX_BITS, nodes,
                    header_lengths);
    huffman_codes(header_lengths, HEADER_SYMBOLS, codes);

    const uint8_t order[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                           11, 4,  12, 3, 13, 2, 14, 1, 15};
    bits_put(writer, 4, 3); /* not final, dynamic */
    bits_put(writer, LITLEN_SYMBOLS - 257, 5);
    bits_put(writer, DISTANCE_SYMBOLS - 1, 5);
    bits_put(writer, HEADER_SYMBOLS - 4, 4);
    for (int i = 0; i < HEADER_SYMBOLS; i++)
        bits_put(writer, header_lengths[order[i]], 3);
    for (int i = 0; i < item_count; i++) {
        int symbol = items[i] & 31, length = header_lengths[symbol];
        int extra_bits = symbol < 16 ? 0 : symbol == 18 ? 7 : symbol - 14;
        bits_put(writer, codes[symbol] | (uint32_t)(items[i] >> 5) << length, length + extra_bits);
    }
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
