/* The CPU engine's inner loops. The scalar ones define the result, and the others match them. */
#pragma once

#include "base/pages.h"
#include "codec/cpu/find.h"
#include "codec/cpu/tokens.h"
#include "codec/rules/area.h"
#include "codec/rules/array.h"
#include "codec/rules/colour.h"
#include "codec/rules/motion.h"
#include "codec/rules/runs.h"

/* What take_row knows of a tile. */
#define TILE_CHANGED 1
#define TILE_STALE 2 /* `to` differs from `against` here, so it needs storing in any case */

/* Cleans `count` pixels of any order into `to`, and marks each tile in which they differ from
 * `against`, which may be `to` itself. The row starts at a tile's edge. */
struct row_to_take {
    uint32_t *to;
    const uint32_t *from, *against;
    int count;
    enum pixel_order order;
    uint8_t *tile_states;
    bool past_cache; /* `to` starts at a cache line, and will have left the cache when it is read */
};

/* So many that no cache holds them and their copy. */
#define PAST_CACHE_PIXELS (1 << 22)

/* Stores past the cache are not seen by other threads until this. */
static inline void end_stores_past_cache(void)
{
#ifdef __SSE__
    __builtin_ia32_sfence();
#endif
}

/* Weights for mixing along a row, two source pixels at a time, for 8 result pixels. */
struct mix_weights {
    int16_t of[8][2];
};

struct row_mix {
    const uint16_t *columns;           /* four channels for each source pixel */
    const int32_t *firsts;             /* the first source pixel under each result pixel */
    const struct mix_weights *weights; /* `pairs` of them for every 8 result pixels */
    int pairs;
    uint32_t reciprocal;
    /* No result pixel has more than three source pixels, and a third is the next one's first. */
    bool third_is_next;
    const uint32_t *upcoming; /* a source row that may be fetched meanwhile */
};

/* The rows under one result row. */
struct column_mix {
    const uint8_t *top;
    ptrdiff_t pitch_bytes;
    const int16_t *weights;
    int rows;
    uint32_t reciprocal;
    int unit; /* divides every weight */
};

/* The longest length that divides both spans. */
static inline int area_unit(struct area_axis axis)
{
    int unit = axis.result_span;
    for (int rest = axis.source_span; rest > 0;) {
        int next = unit % rest;
        unit = rest;
        rest = next;
    }
    return unit;
}

static inline bool area_third_is_next(struct area_axis axis)
{
    return axis.result_span <= 2 * axis.source_span;
}

static inline uint16_t column_mix_channel(const struct column_mix *mix, int byte)
{
    uint32_t sum = 0;
    for (int row = 0; row < mix->rows; row++)
        sum += (uint32_t)mix->weights[row] * mix->top[row * mix->pitch_bytes + byte];
    return (uint16_t)area_finish_column(sum, mix->reciprocal);
}

/* What the area average comes to at half the width and height, from two pixels of each row. */
static inline uint32_t halved_pixel(const uint32_t *upper, const uint32_t *lower)
{
    uint32_t pixel = 0, mask = 0x00ff00ff;
    for (int shift = 0; shift <= 8; shift += 8) {
        uint32_t sums = (upper[0] >> shift & mask) + (upper[1] >> shift & mask) +
                        (lower[0] >> shift & mask) + (lower[1] >> shift & mask);
        pixel |= ((sums + 0x00020002) >> 2 & mask) << shift;
    }
    return pixel;
}

/* The same at two thirds. A pixel is two parts of a near column or row, and one of the middle one.
 */
static inline uint32_t two_thirds_pixel(const uint32_t *near, const uint32_t *middle, int x)
{
    int outer = x / 2 * 3 + x % 2 * 2, inner = x / 2 * 3 + 1;
    uint32_t pixel = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        uint32_t sum = 4 * (near[outer] >> shift & 0xff) + 2 * (near[inner] >> shift & 0xff) +
                       2 * (middle[outer] >> shift & 0xff) + (middle[inner] >> shift & 0xff);
        pixel |= (sum + 4) / 9 << shift;
    }
    return pixel;
}

#define ONE_NINTH 3641 /* of 1 << 15 */

struct row_diff {
    int changed_pixels, max_delta;
    int first, last; /* changed pixels, if there are any */
};

/* Returns the pixel of the difference. */
static inline uint32_t row_diff_add(struct row_diff *row, int x, uint32_t pixel, uint32_t then,
                                    int threshold, enum diff_mode mode)
{
    int delta = largest_channel(distance_pixel(pixel, then));
    row->max_delta = max_int(row->max_delta, delta);
    if (delta > threshold) {
        if (row->changed_pixels++ == 0)
            row->first = x;
        row->last = x;
    }
    return diff_pixel(pixel, then, delta > threshold, mode);
}

static inline void histogram_add(struct histogram *sums, uint32_t pixel, uint32_t times,
                                 struct segment_limits limits)
{
    struct hsv hsv = hsv_of(pixel);
    sums->red[red_of(pixel)] += times;
    sums->green[green_of(pixel)] += times;
    sums->blue[blue_of(pixel)] += times;
    sums->luma[luma_of(pixel)] += times;
    sums->hsv[hsv_bin(hsv)] += times;
    sums->segments[segment_of(hsv, limits)] += times;
}

#define MARGIN_PIXELS 16 /* one cache line */

/* A tile of a coder's picture, which has a margin: every row can be read to the full tile width,
 * and the pixels left of and above the picture are black. */
struct tile_job {
    const struct pixels *now;
    const struct pixels *old; /* NULL to use no earlier picture */
    const struct motion_vectors *vectors;
    struct rect tile;
};

/* The hardware does not foresee steps from row to row. This cannot fault. */
ALWAYS_INLINE void prefetch_tile_row(const uint32_t *row)
{
#pragma GCC unroll 4
    for (size_t byte = 0; byte < TILE_SIDE * sizeof *row; byte += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)row + byte + CACHE_LINE_BYTES - 1, 0, 2);
}

struct tile_output {
    uint8_t *runs, *literals; /* both move on; the literals need 64 spare bytes after them */
    struct motion_vector vector;
};

/* A tile of a key picture, whose rows come one by one. */
struct key_tile {
    struct tile_output out;
    uint64_t repeats; /* a bit for each row that equals the one above */
    int rows_written;
};

/* Writes the rows before `y` that have waited, as they repeat. */
static inline void key_tile_catch_up(struct key_tile *tile, int y, int height)
{
    while (tile->rows_written < y)
        tile->rows_written = rows_write_run((struct matches){.above = tile->repeats},
                                            tile->rows_written, height, tile->out.runs++);
}

/* One row across a strip of tiles. It and the one above have the margins of a tile_job. */
struct key_row {
    const uint32_t *pixels, *above;
    uint32_t *kept;           /* gets a copy, past the cache; it starts at a cache line */
    const uint32_t *upcoming; /* is fetched meanwhile */
    int width, y, height;     /* in the strip */
    struct key_tile *tiles;
};

#define LOOK_BYTES 32 /* how far a PNG match is compared at one time */

typedef void row_filter(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                        int pixel_bytes);

struct cpu_kernels {
    void (*take_row)(const struct row_to_take *row);
    void (*gray_row)(uint32_t *to, const uint32_t *from, int count, enum pixel_order order);
    void (*mix_columns)(uint16_t *to, const struct column_mix *mix, int count);
    /* Works in eights: `to` and the weights must reach to the next multiple, `firsts` one more. */
    void (*mix_row)(uint32_t *to, const struct row_mix *mix, int count);
    void (*halve_row)(uint32_t *to, const uint32_t *upper, const uint32_t *lower, int count);
    void (*two_thirds_row)(uint32_t *to, const uint32_t *near, const uint32_t *middle, int count);
    void (*yuv_row)(uint32_t *to, const struct yuv_row *from, int first_x, int count);

    /* Turns floats into levels. */
    void (*quantize_samples)(uint8_t *to, const uint8_t *from, ptrdiff_t stride_bytes, int count,
                             enum sample_type type);
    /* From the top row of an array of bytes. */
    void (*gather_row)(uint32_t *to, const struct array *row, int count);

    /* `to` and `skipped` may be NULL. */
    struct row_diff (*diff_row)(uint32_t *to, const uint32_t *picture, const uint32_t *baseline,
                                const uint32_t *skipped, int count, int threshold,
                                enum diff_mode mode);
    void (*histogram_row)(struct histogram *sums, const uint32_t *row, int count,
                          struct segment_limits limits);
    void (*segment_row)(uint32_t *to, const uint32_t *row, int count, struct segment_limits limits);

    /* The first of `count` places at which all spots fit, or `count`. There is at least one spot.
     */
    int (*find_spots)(const uint32_t *row, int count, const struct placed_spot *spots,
                      int spot_count);
    /* These two may write to the end of a PLANE_CHUNK. The second reads that far too, and doubles
     * the `side` of blocks; `to` may be `upper`. */
    void (*planes_row)(uint8_t *to, ptrdiff_t plane_bytes, const uint32_t *from, int count);
    void (*means_row)(uint8_t *to, const uint8_t *upper, const uint8_t *lower, int side, int count);
    /* Steps by chunks from `x` to the first with a place within max_sum, or to `end` or past it.
     * `sums` gets that chunk's; those above max_sum may be incomplete. */
    int (*find_shape)(const struct shape_row *row, int x, int end, uint16_t *sums);
    /* Of one chunk of the needle, over planes that begin at the place. Returns the largest. */
    int (*strengths)(uint8_t *to, const struct planes *seen, const struct planes *needle, int x,
                     int y);

    /* Which of a tile row's 64 places are anchors. It stores their hashes. */
    uint64_t (*find_anchors)(const uint32_t *row, uint32_t *hashes);
    void (*code_tile)(const struct tile_job *job, struct tile_output *out);
    /* Gives what code_tile would with no earlier picture, a row at a time. */
    void (*code_key_row)(const struct key_row *row);

    /* These three may write ROW_SPARE_BYTES too many. Left of their rows, the filters need zeros.
     */
    void (*pack_samples)(uint8_t *to, const uint32_t *from, int count, enum pixel_order order,
                         enum png_samples samples);
    row_filter *paeth_row, *average_row;
    /* It grows with the bits that filtered samples will take. */
    int (*residual_cost)(const uint8_t *samples, int size);
    struct row_survey (*survey_row)(const uint8_t *samples, int size, int pixel_bytes);
    /* Goes on from `adler`. Zeros must follow the bytes. */
    uint32_t (*adler)(uint32_t adler, const uint8_t *bytes, size_t size);
    /* Adds to `found`. */
    void (*find_tokens)(const struct band_row *row, struct band_tokens *found);
    void (*write_tokens)(struct bit_writer *writer, const struct band_tokens *found,
                         const struct part_codes *parts);
    /* Returns how many they are. */
    int (*find_runs)(const struct band_row *row, struct zero_run *runs);
    /* It may read ROW_SPARE_BYTES too many. No code may be longer than LITERAL_MAX_BITS. Meanwhile
     * it may fetch two bytes from `upcoming` for each of its own. */
    void (*write_literals)(struct bit_writer *writer, const uint8_t *bytes, size_t size,
                           const struct literal_codes *codes, const uint8_t *upcoming);
};

/* Fills the table with the best that those features allow here, and returns the engine's name. Each
 * set builds on the one before, and replaces only the kernels that it can do better. */
const char *cpu_kernels_choose(struct cpu_kernels *kernels, unsigned features);

/* Each of these sets its own part of the table. */
typedef void kernel_setter(struct cpu_kernels *kernels);
kernel_setter draw_kernels_scalar, array_kernels_scalar, analysis_kernels_scalar,
    coder_kernels_scalar, deflate_kernels_scalar, find_kernels_scalar;
kernel_setter draw_kernels_avx2, scale_kernels_avx2, array_kernels_avx2, analysis_kernels_avx2,
    coder_kernels_avx2, deflate_kernels_avx2, find_kernels_avx2;
kernel_setter draw_kernels_avx512, coder_kernels_avx512, deflate_kernels_avx512;
kernel_setter draw_kernels_neon, array_kernels_neon, analysis_kernels_neon, coder_kernels_neon,
    deflate_kernels_neon, find_kernels_neon;
