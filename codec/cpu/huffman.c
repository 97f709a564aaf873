#include "codec/cpu/huffman.h"

#include "codec/cpu/tokens.h"

#define WEIGHT_CLASSES (8 * (32 - WEIGHT_SYMBOL_BITS - 2))

/* Like a float with three bits after the point. */
static int weight_class(uint32_t weight)
{
    uint32_t count = weight >> WEIGHT_SYMBOL_BITS;
    int shift = bits_highest(count | 8) - 3;
    return 8 * shift + (int)(count >> shift);
}

/* In one pass, as a photograph uses every symbol. Weights that are within an eighth of each other
 * stay unsorted, which costs next to no bits. */
static int sort_weights(const uint32_t *counts, int symbols, uint32_t *sorted)
{
    uint32_t weights[LITLEN_SYMBOLS], all = 0;
    uint16_t places[WEIGHT_CLASSES + 1] = {0};
    uint8_t classes[LITLEN_SYMBOLS];
    int used = 0;
    for (int symbol = 0; symbol < symbols; symbol++) {
        all |= weights[used] = huffman_weight(counts[symbol], symbol);
        used += counts[symbol] > 0;
    }
    for (int i = 0; i < used; i++)
        places[classes[i] = (uint8_t)weight_class(weights[i])]++;
    for (int class = 0, last = weight_class(all), place = 0; class <= last; class ++) {
        int count = places[class];
        places[class] = (uint16_t)place;
        place += count;
    }
    for (int i = 0; i < used; i++)
        sorted[places[classes[i]]++] = weights[i];
    return used;
}

/* How many leaves each depth has. The inner nodes of one depth are neighbours. */
static void count_depths(const uint32_t *weights, int used, int max_bits, int *at_depth)
{
    uint32_t parents[LITLEN_SYMBOLS] = {0};
    huffman_join(weights, used, parents);
    for (int depth = 1, first = used - 2, above = 1; above > 0; depth++) {
        int end = first;
        while (first > 0 && (int)parents[first - 1] >= end)
            first--;
        at_depth[min_int(depth, max_bits)] += 2 * above - (end - first);
        above = end - first;
    }
    huffman_limit_depths(at_depth, max_bits);
}

void huffman_build(const uint32_t *counts, int symbols, int max_bits, uint8_t *lengths,
                   uint16_t *codes)
{
    uint32_t weights[LITLEN_SYMBOLS], next[HUFFMAN_MAX_BITS + 1] = {0};
    int at_depth[HUFFMAN_MAX_BITS + 1] = {0}, used = sort_weights(counts, symbols, weights);
    count_depths(weights, used, max_bits, at_depth);
    for (int depth = 1; depth <= max_bits; depth++) {
        next[depth] = (next[depth - 1] + (uint32_t)at_depth[depth - 1]) << 1;
        for (int left = at_depth[depth]; left > 0; left--)
            lengths[weights[--used] & ((1 << WEIGHT_SYMBOL_BITS) - 1)] = (uint8_t)depth;
    }
    for (int symbol = 0; symbol < symbols; symbol++)
        codes[symbol] = (uint16_t)(next[lengths[symbol]]++ << (16 - lengths[symbol]));
    for (int symbol = 0; symbol < symbols; symbol++)
        codes[symbol] = (uint16_t)reverse_16_bits(codes[symbol]);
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
    struct bit_writer own = *writer;
    for (const struct deflate_symbol *item = items; item < items + item_count; item++) {
        int length = header_lengths[item->symbol];
        put_bits(&own, codes[item->symbol] | (uint32_t)item->extra << length,
                 (unsigned)(length + item->extra_bits));
    }
    *writer = own;
}
