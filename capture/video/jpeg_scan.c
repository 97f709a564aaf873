#include "capture/video/jpeg.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#define COMPONENTS 3
#define MAX_CODE_BITS 16
#define LOOK_BITS 11
#define SPARE_BYTES 512 /* more than one block can take */

/* Past some coefficients, and then perhaps the mark that ends a block. 0 bits is no step. */
struct huffman_step {
    uint8_t bits, coefficients;
    bool ends_block;
};

struct huffman_code {
    const JHUFF_TBL *table;
    bool is_dc;
    struct huffman_step lookup[1 << LOOK_BITS]; /* by the next bits: as many steps as they decide */
};

/* `bits` is aligned to the top. */
static struct huffman_step one_step(const struct huffman_code *code, uint64_t bits)
{
    for (unsigned length = 1, first = 0, index = 0; length <= MAX_CODE_BITS; length++) {
        unsigned count = code->table->bits[length],
                 rank = (unsigned)(bits >> (64 - length)) - first;
        if (rank < count) {
            int symbol = code->table->huffval[(index + rank) & 0xff];
            int zeros = symbol >> 4, value_bits = symbol & 15;
            if (code->is_dc)
                return (struct huffman_step){zeros ? 0 : length + value_bits, 1, false};
            bool ends = value_bits == 0 && zeros != 15;
            return (struct huffman_step){length + value_bits, ends ? 0 : zeros + 1, ends};
        }
        first = (first + count) << 1;
        index += count;
    }
    return (struct huffman_step){0};
}

static void code_build(struct huffman_code *code, const JHUFF_TBL *table, bool is_dc)
{
    code->table = table;
    code->is_dc = is_dc;
    for (uint64_t look = 0; look < 1 << LOOK_BITS; look++) {
        struct huffman_step combined = {0};
        do {
            struct huffman_step step = one_step(code, look << (64 - LOOK_BITS) << combined.bits);
            if (!step.bits || combined.bits + step.bits > LOOK_BITS)
                break;
            combined =
                (struct huffman_step){combined.bits + step.bits,
                                      combined.coefficients + step.coefficients, step.ends_block};
        } while (!is_dc && !combined.ends_block);
        code->lookup[look] = combined;
    }
}

struct bit_reader {
    const uint8_t *at;
    uint64_t bits;
    unsigned count;
};

/* Returns how many of the block's coefficients are then behind: too many, for bad data. */
ALWAYS_INLINE int take_step(struct bit_reader *reader, const struct huffman_code *code, int behind)
{
    uint64_t next;
    memcpy(&next, reader->at, sizeof next);
    reader->bits |= be64toh(next) >> reader->count;
    reader->at += (63 - reader->count) / 8;
    reader->count |= 56;
    struct huffman_step step = code->lookup[reader->bits >> (64 - LOOK_BITS)];
    if (!step.bits || behind + step.coefficients >= DCTSIZE2) /* a full block has no mark */
        step = one_step(code, reader->bits);
    reader->bits <<= step.bits;
    reader->count -= step.bits;
    return !step.bits ? DCTSIZE2 + 1 : step.ends_block ? DCTSIZE2 : behind + step.coefficients;
}

struct jpeg_scan {
    struct huffman_code dc[COMPONENTS], ac[COMPONENTS];
    int blocks[COMPONENTS]; /* in each unit */
    uint8_t unstuffed[];
};

static bool holds_exactly(const struct jpeg_scan *scan, size_t size, int units)
{
    struct bit_reader reader = {.at = scan->unstuffed};
    for (int part = 0; part < units * COMPONENTS; part++) {
        int component = part % COMPONENTS;
        for (int block = 0; block < scan->blocks[component]; block++) {
            int behind = take_step(&reader, &scan->dc[component], 0);
            while (behind < DCTSIZE2)
                behind = take_step(&reader, &scan->ac[component], behind);
            if (behind > DCTSIZE2 || reader.at > scan->unstuffed + size + sizeof reader.bits)
                return false;
        }
    }
    return reader.at - reader.count / 8 == scan->unstuffed + size;
}

/* Copies up to the next marker, without the zero after each 0xff. Returns that marker, or -1. */
static int unstuff(const uint8_t **at, const uint8_t *end, uint8_t *out, size_t *size)
{
    *size = 0;
    for (const uint8_t *escape;
         (escape = memchr(*at, 0xff, (size_t)(end - *at))) && escape + 1 < end;) {
        memcpy(out + *size, *at, (size_t)(escape + 1 - *at));
        *size += (size_t)(escape - *at);
        *at = escape + 2;
        if (escape[1] != 0)
            return escape[1];
        ++*size;
    }
    return -1;
}

static bool intervals_are_sound(const struct jpeg_decompress_struct *jpeg, struct jpeg_scan *scan)
{
    const uint8_t *at = jpeg->src->next_input_byte, *end = at + jpeg->src->bytes_in_buffer;
    int left = divide_up((int)jpeg->image_width, jpeg->max_h_samp_factor * DCTSIZE) *
               (int)jpeg->total_iMCU_rows;
    for (int interval = 0; left > 0; interval++) {
        int units = jpeg->restart_interval ? min_int((int)jpeg->restart_interval, left) : left;
        left -= units;
        size_t size;
        int marker = unstuff(&at, end, scan->unstuffed, &size);
        if (marker != (left ? JPEG_RST0 + interval % 8 : JPEG_EOI) ||
            !holds_exactly(scan, size, units))
            return false;
    }
    return true;
}

static bool build_codes(const struct jpeg_decompress_struct *jpeg, struct jpeg_scan *scan)
{
    for (int i = 0; i < COMPONENTS; i++) {
        const jpeg_component_info *component = jpeg->cur_comp_info[i];
        int dc = component->dc_tbl_no, ac = component->ac_tbl_no;
        if (dc >= NUM_HUFF_TBLS || ac >= NUM_HUFF_TBLS || !jpeg->dc_huff_tbl_ptrs[dc] ||
            !jpeg->ac_huff_tbl_ptrs[ac])
            return false;
        code_build(&scan->dc[i], jpeg->dc_huff_tbl_ptrs[dc], true);
        code_build(&scan->ac[i], jpeg->ac_huff_tbl_ptrs[ac], false);
        scan->blocks[i] = component->h_samp_factor * component->v_samp_factor;
        if (max_int(component->h_samp_factor, component->v_samp_factor) > (i == 0 ? 2 : 1))
            return false;
    }
    return true;
}

bool jpeg_scan_is_sound(const struct jpeg_decompress_struct *jpeg)
{
    if (jpeg->progressive_mode || jpeg->arith_code || jpeg->comps_in_scan != COMPONENTS)
        return false;
    struct jpeg_scan *scan = calloc(1, sizeof *scan + jpeg->src->bytes_in_buffer + SPARE_BYTES);
    bool sound = scan && build_codes(jpeg, scan) && intervals_are_sound(jpeg, scan);
    free(scan);
    return sound;
}
