#include "codec/cpu/deflate_block.h"

#include "codec/cpu/huffman.h"

#define LITERAL_SAMPLE_STEP 23 /* it shares no factor with the size of a pixel */

struct block_codes {
    uint8_t lengths[BLOCK_SYMBOLS];
    uint16_t codes[BLOCK_SYMBOLS];
};

static struct bit_writer start_block(uint32_t *counts, int max_bits, struct block_codes *block,
                                     uint8_t *out)
{
    block_counts_complete(counts);
    memset(block->lengths, 0, sizeof block->lengths);
    huffman_build(counts, LITLEN_SYMBOLS, max_bits, block->lengths, block->codes);
    huffman_build(counts + LITLEN_SYMBOLS, DISTANCE_SYMBOLS, HUFFMAN_MAX_BITS,
                  block->lengths + LITLEN_SYMBOLS, block->codes + LITLEN_SYMBOLS);
    struct bit_writer writer = {.at = out};
    block_header_write(&writer, block->lengths);
    return writer;
}

static size_t end_block(struct bit_writer *writer, const struct block_codes *block,
                        const uint8_t *out)
{
    block_end_write(writer, block->codes[END_OF_BLOCK], block->lengths[END_OF_BLOCK]);
    return (size_t)(writer->at - out);
}

/* As in part_codes. */
static uint32_t code_of(const struct block_codes *block, struct deflate_symbol coded)
{
    int length = block->lengths[coded.symbol];
    return (block->codes[coded.symbol] | (uint32_t)coded.extra << length) << 8 |
           (uint32_t)(length + coded.extra_bits);
}

static void fill_codes(uint32_t *to, const struct block_codes *block, int first, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = (uint32_t)block->codes[first + i] << 8 | block->lengths[first + i];
}

/* Neighbouring tokens are often alike, so they take turns at the tables, and no count waits for the
 * one before. */
static void count_tokens(const struct band_tokens *found, uint32_t *counts)
{
    uint32_t tables[TOKEN_BATCH][TOKEN_PARTS] = {0};
    for (size_t first = 0; first < found->count; first += TOKEN_BATCH) {
#pragma GCC unroll 4
        for (size_t i = 0; i < TOKEN_BATCH; i++) {
            uint64_t token = found->tokens[first + i];
            tables[i][(uint16_t)token]++;
            tables[i][(uint16_t)(token >> 16)]++;
            tables[i][(uint16_t)(token >> 32)]++;
        }
    }
    for (size_t i = 1; i < TOKEN_BATCH; i++) {
        for (int part = 0; part < TOKEN_PARTS; part++)
            tables[0][part] += tables[i][part];
    }
    memcpy(counts, tables[0], 256 * sizeof *counts);
    for (int length = DEFLATE_MIN_MATCH; length <= DEFLATE_MAX_MATCH; length++)
        counts[length_symbol(length).symbol] += tables[0][PART_LENGTH + length];
    memcpy(&counts[LITLEN_SYMBOLS], &tables[0][PART_DISTANCE], DISTANCE_SYMBOLS * sizeof *counts);
}

size_t block_of_tokens(const struct cpu_kernels *kernels, struct band_tokens *found, uint8_t *out)
{
    for (size_t i = 0; i < TOKEN_BATCH; i++)
        found->tokens[found->count + i] = EMPTY_TOKEN;
    uint32_t counts[BLOCK_SYMBOLS] = {0};
    count_tokens(found, counts);
    struct block_codes block;
    struct bit_writer writer = start_block(counts, HUFFMAN_MAX_BITS, &block, out);

    struct part_codes parts;
    fill_codes(parts.of, &block, 0, 256);
    for (int length = DEFLATE_MIN_MATCH; length <= DEFLATE_MAX_MATCH; length++)
        parts.of[PART_LENGTH + length] = code_of(&block, length_symbol(length));
    fill_codes(&parts.of[PART_DISTANCE], &block, LITLEN_SYMBOLS, DISTANCE_SYMBOLS);
    for (int part = PART_EXTRA_BITS; part < TOKEN_PARTS; part++)
        parts.of[part] = (uint32_t)(part - PART_EXTRA_BITS);
    kernels->write_tokens(&writer, found, &parts);
    return end_block(&writer, &block, out);
}

/* The first match of a run. It leaves enough for another. */
static int match_of_run(uint32_t length)
{
    return length <= DEFLATE_MAX_MATCH
               ? (int)length
               : min_int((int)length - DEFLATE_MIN_MATCH, DEFLATE_MAX_MATCH);
}

/* Counts a sample of all the bytes, and takes out those of the runs. As that is only an estimate,
 * every byte gets a code. */
static void count_runs(const uint8_t *bytes, size_t size, const struct zero_run *runs, int count,
                       uint32_t *counts)
{
    int tables[4][256] = {0};
    for (size_t at = 0; at + 3 * LITERAL_SAMPLE_STEP < size; at += 4 * LITERAL_SAMPLE_STEP) {
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            tables[i][bytes[at + i * LITERAL_SAMPLE_STEP]] += LITERAL_SAMPLE_STEP;
    }
    for (const struct zero_run *run = runs; run < runs + count; run++) {
        tables[0][0] -= (int)run->length;
        for (uint32_t left = run->length; left > 0; left -= (uint32_t)match_of_run(left)) {
            counts[length_symbol(match_of_run(left)).symbol]++;
            counts[LITLEN_SYMBOLS]++;
        }
    }
    for (int byte = 0; byte < 256; byte++)
        counts[byte] = (uint32_t)max_int(
            tables[0][byte] + tables[1][byte] + tables[2][byte] + tables[3][byte], 1);
}

static void write_literals(const struct cpu_kernels *kernels, struct bit_writer *writer,
                           const uint8_t *bytes, size_t size, const struct literal_codes *codes,
                           struct upcoming *upcoming)
{
    kernels->write_literals(writer, bytes, size, codes,
                            upcoming->at < upcoming->end ? upcoming->at : bytes);
    upcoming->at += 2 * size;
}

size_t block_of_runs(const struct cpu_kernels *kernels, const uint8_t *bytes, size_t size,
                     const struct zero_run *runs, int count, struct upcoming upcoming, uint8_t *out)
{
    uint32_t counts[BLOCK_SYMBOLS] = {0};
    count_runs(bytes, size, runs, count, counts);
    struct block_codes block;
    struct bit_writer writer = start_block(counts, LITERAL_MAX_BITS, &block, out);

    struct literal_codes literals;
    for (int byte = 0; byte < 256; byte++)
        literal_code_set(&literals, byte, block.codes[byte], block.lengths[byte]);
    uint32_t at = 0, distance = code_of(&block, (struct deflate_symbol){LITLEN_SYMBOLS});
    for (const struct zero_run *run = runs; run < runs + count; run++) {
        write_literals(kernels, &writer, bytes + at, run->start - at, &literals, &upcoming);
        for (uint32_t left = run->length; left > 0; left -= (uint32_t)match_of_run(left)) {
            uint32_t length = code_of(&block, length_symbol(match_of_run(left)));
            put_bits(&writer, (uint64_t)(distance >> 8) << (uint8_t)length | length >> 8,
                     (uint8_t)(length + distance));
        }
        at = run->start + run->length;
    }
    write_literals(kernels, &writer, bytes + at, size - at, &literals, &upcoming);
    return end_block(&writer, &block, out);
}
