#include "codec/cpu/huffman.h"

#include <string.h>

/* A radix sort, as a photograph uses every symbol. */
static int sort_weights(const uint32_t *counts, int symbols, uint32_t *weights)
{
    uint32_t other[LITLEN_SYMBOLS], all = 0;
    int used = 0;
    for (int symbol = 0; symbol < symbols; symbol++) {
        all |= weights[used] = huffman_weight(counts[symbol], symbol);
        used += counts[symbol] > 0;
    }
    for (int shift = WEIGHT_SYMBOL_BITS; shift < 32 && all >> shift; shift += 6) {
        int places[64 + 1] = {0};
        for (int i = 0; i < used; i++)
            places[(weights[i] >> shift & 63) + 1]++;
        for (int digit = 1; digit < 64; digit++)
            places[digit] += places[digit - 1];
        for (int i = 0; i < used; i++)
            other[places[weights[i] >> shift & 63]++] = weights[i];
        memcpy(weights, other, (size_t)used * sizeof *weights);
    }
    return used;
}

static void find_lengths(const uint32_t *weights, int used, int max_bits, uint8_t *lengths)
{
    uint32_t nodes[LITLEN_SYMBOLS] = {0};
    int at_depth[HUFFMAN_MAX_BITS + 1] = {[1] = 2};
    huffman_join(weights, used, nodes);
    nodes[used - 2] = 0;
    for (int node = used - 3; node >= 0; node--) { /* its depth takes its parent's place */
        int depth = (int)(nodes[node] = nodes[nodes[node]] + 1);
        at_depth[min_int(depth, max_bits)]--;
        at_depth[min_int(depth + 1, max_bits)] += 2;
    }
    huffman_limit_depths(at_depth, max_bits);
    int next = 0;
    for (int depth = max_bits; depth > 0; depth--) {
        for (int left = at_depth[depth]; left > 0; left--)
            lengths[weights[next++] & ((1 << WEIGHT_SYMBOL_BITS) - 1)] = (uint8_t)depth;
    }
}

static void find_canonical_codes(const uint8_t *lengths, int symbols, uint16_t *codes)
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

void huffman_build(const uint32_t *counts, int symbols, int max_bits, uint8_t *lengths,
                   uint16_t *codes)
{
    uint32_t weights[LITLEN_SYMBOLS] = {0};
    find_lengths(weights, sort_weights(counts, symbols, weights), max_bits, lengths);
    find_canonical_codes(lengths, symbols, codes);
}

/* Shortens the code lengths by their repeats. */
static int squeeze(const uint8_t *lengths, struct deflate_symbol *items, uint32_t *counts)
{
    int count = 0;
    for (int at = 0; at < BLOCK_SYMBOLS; count++) {
        int length = lengths[at], same = 1;
        bool repeats = length == 0 || (at > 0 && lengths[at - 1] == length);
        while (repeats && at + same < BLOCK_SYMBOLS && lengths[at + same] == length &&
               same < header_longest_repeat(length))
            same++;
        bool pays = same >= HEADER_SHORTEST_REPEAT;
        items[count] = pays ? header_repeat(length, same) : (struct deflate_symbol){length, 0, 0};
        counts[items[count].symbol]++;
        at += pays ? same : 1;
    }
    return count;
}

void block_header_write(struct bit_writer *writer, const uint8_t *lengths)
{
    static const uint8_t order[] = HEADER_SYMBOL_ORDER;
    struct deflate_symbol items[BLOCK_SYMBOLS];
    uint32_t counts[HEADER_SYMBOLS] = {0};
    uint16_t codes[HEADER_SYMBOLS];
    uint8_t header_lengths[HEADER_SYMBOLS] = {0};
    int item_count = squeeze(lengths, items, counts);
    huffman_build(counts, HEADER_SYMBOLS, HEADER_MAX_BITS, header_lengths, codes);

    bits_put(writer, HEADER_START, HEADER_START_BITS);
    for (int i = 0; i < HEADER_SYMBOLS; i++)
        bits_put(writer, header_lengths[order[i]], HEADER_LENGTH_BITS);
    for (const struct deflate_symbol *item = items; item < items + item_count; item++) {
        int length = header_lengths[item->symbol];
        bits_put(writer, codes[item->symbol] | (uint32_t)item->extra << length,
                 length + item->extra_bits);
    }
}
