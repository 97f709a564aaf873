#include <stdlib.h>
#include <string.h>

#include "tests/checkasm/harness.h"

#define AGAIN for (int round = 0; round == 0 || round < times; round++)
#define CHECK(name)                                                                                \
    static size_t name(const struct cpu_kernels *kernels, const struct trial *trial, int times)
#define BAND_TRIAL_ROWS 6
#define PLANE_TRIAL_PITCH (TRIAL_MAX_WIDTH + 2 * PLANE_CHUNK)

static int choice(const struct trial *trial, int which, int count)
{
    return (int)((trial->choices >> 8 * which & 255) % (unsigned)count);
}

static uint32_t *result_of(const struct trial *trial)
{
    return (uint32_t *)trial->result;
}

static size_t row_bytes(const struct trial *trial)
{
    return (size_t)trial->width * 4;
}

static struct segment_limits limits_of(const struct trial *trial)
{
    return (struct segment_limits){choice(trial, 0, 256) + 1, choice(trial, 1, 256)};
}

CHECK(take_row)
{
    const uint32_t *against = pixels_row(&trial->earlier, 0);
    struct row_to_take row = {memcpy(trial->result, against, row_bytes(trial)),
                              pixels_row(choice(trial, 1, 2) ? &trial->junk : &trial->picture, 0),
                              against,
                              trial->width,
                              choice(trial, 0, 2),
                              trial->result + row_bytes(trial),
                              choice(trial, 2, 2)};
    for (int tile = 0; tile < tiles_across(trial->width); tile++)
        row.tile_states[tile] = (uint8_t)(tile * choice(trial, 3, 4) % 4);
    AGAIN kernels->take_row(&row);
    end_stores_past_cache();
    return row_bytes(trial) + (size_t)tiles_across(trial->width);
}

CHECK(gray_row)
{
    AGAIN kernels->gray_row(result_of(trial), pixels_row(&trial->junk, 0), trial->width,
                            choice(trial, 0, 2));
    return row_bytes(trial) + 64;
}

CHECK(mix_columns)
{
    int height = TRIAL_ROWS + choice(trial, 2, 100);
    struct area_axis axis =
        area_axis_for(height, height * (53 - choice(trial, 0, 50)) / TRIAL_ROWS);
    int at = choice(trial, 1, 3), top = area_first(axis, at), rows = area_end(axis, at) - top;
    int16_t weights[TRIAL_ROWS];
    for (int i = 0; i < rows; i++)
        weights[i] = (int16_t)area_weight(axis, at, top + i);
    struct column_mix mix = {(uint8_t *)pixels_row(&trial->junk, top),
                             trial->junk.pitch_bytes,
                             weights,
                             rows,
                             axis.reciprocal,
                             area_unit(axis)};
    AGAIN kernels->mix_columns((uint16_t *)trial->result, &mix, trial->width);
    return 2 * row_bytes(trial);
}

CHECK(mix_row)
{
    static uint16_t columns[4 * (TRIAL_MAX_WIDTH + 16)];
    static int32_t firsts[TRIAL_MAX_WIDTH + 9];
    static struct mix_weights weights[(TRIAL_MAX_WIDTH / 8 + 1) * 8];
    int tenths = 10 + (5 + choice(trial, 0, 46)) % 46; /* of the ratio */
    int count = divide_up(trial->width * 10, tenths), taps = 1;
    struct area_axis axis = area_axis_for(trial->width, count);
    for (int i = 0; i < 4 * trial->width; i++)
        columns[i] = (uint16_t)(trial->junk.data[i] << AREA_FRACTION_BITS);
    for (int x = 0; x < count; x++)
        taps = max_int(taps, area_end(axis, x) - area_first(axis, x));
    struct row_mix mix = {columns,
                          memset(firsts, 0, sizeof firsts),
                          memset(weights, 0, sizeof weights),
                          divide_up(taps, 2),
                          axis.reciprocal,
                          area_third_is_next(axis),
                          pixels_row(&trial->picture, 0)};
    for (int x = 0; x < count; x++) {
        firsts[x] = area_first(axis, x);
        for (int tap = 0; firsts[x] + tap < area_end(axis, x); tap++)
            weights[x / 8 * mix.pairs + tap / 2].of[x % 8][tap % 2] =
                (int16_t)area_weight(axis, x, firsts[x] + tap);
    }
    AGAIN kernels->mix_row(result_of(trial), &mix, count);
    for (int x = 0; x < count; x++)
        result_of(trial)[x] &= 0xffffff;
    return (size_t)count * 4;
}

CHECK(halve_row)
{
    AGAIN kernels->halve_row(result_of(trial), pixels_row(&trial->junk, 0),
                             pixels_row(&trial->junk, 1), trial->width / 2);
    return row_bytes(trial) + 64;
}

CHECK(two_thirds_row)
{
    AGAIN kernels->two_thirds_row(result_of(trial), pixels_row(&trial->junk, 0),
                                  pixels_row(&trial->junk, 1), trial->width / 3 * 2);
    return row_bytes(trial) + 64;
}

CHECK(yuv_row)
{
    const uint8_t *bytes = trial->junk.data, *u = choice(trial, 3, 5) == 4 ? NULL : bytes + 2000;
    struct yuv_row row = {bytes, u, bytes + 4000, (1 + choice(trial, 0, 3)) % 3,
                          yuv_matrix_for(choice(trial, 1, 2))};
    AGAIN kernels->yuv_row(result_of(trial), &row, choice(trial, 2, 20), trial->width);
    return row_bytes(trial) + 64;
}

/* Random bits are mostly far from 0 to 1, so every other trial moves their exponents there. */
CHECK(quantize_samples)
{
    static const uint16_t near_one[][2] = {[SAMPLE_FLOAT16] = {0x1fff, 0x2000},
                                           [SAMPLE_BFLOAT16] = {0x03ff, 0x3c00},
                                           [SAMPLE_FLOAT32] = {0x03ff, 0x3c00},
                                           [SAMPLE_FLOAT64] = {0x007f, 0x3f80}};
    enum sample_type type = SAMPLE_FLOAT16 + choice(trial, 0, 4);
    int size = sample_bytes(type), stride = size * (1 + choice(trial, 1, 4) / 3);
    uint16_t *samples = memcpy(trial->result + 4096, trial->junk.data, (size_t)trial->width * 16);
    for (int top = size / 2 - 1; !choice(trial, 2, 2) && top < trial->width * 8; top += size / 2)
        samples[top] = (samples[top] & near_one[type][0]) | near_one[type][1];
    AGAIN kernels->quantize_samples(trial->result, (uint8_t *)samples, stride, trial->width, type);
    return (size_t)trial->width + 64;
}

CHECK(gather_row)
{
    static const int strides[] = {3, 4, 1, 5};
    int stride = strides[choice(trial, 0, 4)], next = stride == 1 ? trial->width : 1;
    const uint8_t *first = trial->junk.data, *third = first + 2 * next;
    bool bgr = choice(trial, 1, 2);
    struct array row = {bgr ? third : first, first + next, bgr ? first : third,
                        choice(trial, 2, 2) ? third + next : NULL, stride};
    AGAIN kernels->gather_row(result_of(trial), &row, trial->width);
    return row_bytes(trial) + 64;
}

CHECK(diff_row)
{
    struct row_diff *diff = (struct row_diff *)trial->result;
    uint32_t *to = choice(trial, 0, 4) == 3 ? NULL : (uint32_t *)(diff + 1);
    const uint32_t *skipped = choice(trial, 1, 2) ? pixels_row(&trial->picture, 5) : NULL;
    AGAIN *diff =
        kernels->diff_row(to, pixels_row(&trial->picture, 0), pixels_row(&trial->earlier, 0),
                          skipped, trial->width, choice(trial, 2, 256), choice(trial, 3, 3));
    return sizeof *diff + row_bytes(trial) + 64;
}

CHECK(histogram_row)
{
    AGAIN kernels->histogram_row((struct histogram *)trial->result, pixels_row(&trial->picture, 0),
                                 trial->width, limits_of(trial));
    return sizeof(struct histogram);
}

CHECK(segment_row)
{
    AGAIN kernels->segment_row(result_of(trial), pixels_row(&trial->picture, 0), trial->width,
                               limits_of(trial));
    return row_bytes(trial) + 64;
}

CHECK(find_anchors)
{
    uint32_t hashes[TILE_SIDE];
    uint64_t anchors = 0;
    AGAIN anchors =
        kernels->find_anchors(pixels_row(&trial->picture, choice(trial, 0, TRIAL_ROWS)), hashes);
    for (int x = 0; x < TILE_SIDE; x++)
        result_of(trial)[x] = anchors >> x & 1 ? hashes[x] | 1 : 0;
    return sizeof hashes;
}

CHECK(code_tile)
{
    struct motion_vectors vectors = {choice(trial, 0, 3), {{0, 1}, {-3, 2}}};
    struct tile_job job = {&trial->picture,
                           choice(trial, 1, 2) ? &trial->earlier : NULL,
                           &vectors,
                           {TILE_SIDE * choice(trial, 2, 4), 0, min_int(trial->width, TILE_SIDE),
                            TILE_SIDE - choice(trial, 3, 9)}};
    uint8_t *runs = trial->result + sizeof(struct motion_vector),
            *literals = runs + TILE_MAX_RUNS_BYTES;
    struct tile_output out = {runs, literals};
    AGAIN kernels->code_tile(&job, (out = (struct tile_output){runs, literals}, &out));
    memcpy(trial->result, &out.vector, sizeof out.vector);
    return (size_t)(out.literals - trial->result);
}

CHECK(code_key_row)
{
    struct key_tile tiles[TRIAL_MAX_WIDTH / TILE_SIDE] = {0};
    int columns = tiles_across(trial->width), y = 1 + choice(trial, 0, TILE_SIDE - 1);
    struct key_row row = {.pixels = pixels_row(&trial->picture, y),
                          .above = pixels_row(&trial->picture, y - 1),
                          .kept = result_of(trial),
                          .upcoming = pixels_row(&trial->picture, y + 1),
                          .width = trial->width,
                          .y = y,
                          .height = TILE_SIDE,
                          .tiles = tiles};
    uint8_t slots[COUNT_OF(tiles)][2][TILE_SIDE * LITERAL_BYTES + 64];
    AGAIN
    {
        for (int i = 0; i < columns; i++)
            tiles[i] = (struct key_tile){{slots[i][0], slots[i][1]}, bits_below(y)};
        kernels->code_key_row(&row);
    }
    uint8_t *end = (uint8_t *)(row.kept + columns * TILE_SIDE);
    for (int i = 0; i < columns; i++) {
        key_tile_catch_up(&tiles[i], y + 1, TILE_SIDE);
        end = mempcpy(end, slots[i][0], (size_t)(tiles[i].out.runs - slots[i][0]));
        end = mempcpy(end, slots[i][1], (size_t)(tiles[i].out.literals - slots[i][1]));
    }
    return (size_t)(end - trial->result);
}

CHECK(pack_samples)
{
    enum png_samples samples = choice(trial, 1, 3);
    AGAIN kernels->pack_samples(trial->result, pixels_row(&trial->junk, 0), trial->width,
                                choice(trial, 0, 2), samples);
    return (size_t)png_row_bytes(trial->width, samples) - 1;
}

static size_t check_filter(row_filter *filter, const struct trial *trial, int times)
{
    const struct pixels *from = choice(trial, 1, 2) ? &trial->picture : &trial->junk;
    int size = png_pixel_bytes(choice(trial, 0, 3));
    AGAIN filter(trial->result, (uint8_t *)pixels_row(from, 1), from->data, trial->width * size,
                 size);
    return (size_t)trial->width * (size_t)size;
}

CHECK(paeth_row)
{
    return check_filter(kernels->paeth_row, trial, times);
}

CHECK(average_row)
{
    return check_filter(kernels->average_row, trial, times);
}

CHECK(residual_cost)
{
    AGAIN *result_of(trial) = (uint32_t)kernels->residual_cost(trial->junk.data, 3 * trial->width);
    return sizeof(uint32_t);
}

CHECK(survey_row)
{
    int size = png_pixel_bytes(choice(trial, 0, 3));
    AGAIN *(struct row_survey *)result_of(trial) =
        kernels->survey_row(trial->picture.data, size * trial->width, size);
    return sizeof(struct row_survey);
}

CHECK(adler)
{
    size_t size = (size_t)trial->width * 21;
    uint8_t *bytes = memset(trial->result + 64, 0xff, size);
    if (!choice(trial, 0, 2))
        memcpy(bytes, trial->junk.data, size);
    AGAIN *result_of(trial) = kernels->adler(1, bytes, size);
    return sizeof(uint32_t);
}

/* The last row of a small band. */
static struct band_row band_row_of(const struct trial *trial)
{
    static uint8_t memory[BAND_TRIAL_ROWS * (4 * TRIAL_MAX_WIDTH + 1) + 3 * ROW_SPARE_BYTES];
    static const enum png_filter filters[] = {PNG_FILTER_NONE, PNG_FILTER_PAETH, PNG_FILTER_UP};
    enum png_samples samples = choice(trial, 0, 3);
    int size = png_row_bytes(trial->width, samples), pixel_bytes = png_pixel_bytes(samples);
    uint8_t *band = (uint8_t *)memset(memory, 0, sizeof memory) + ROW_SPARE_BYTES, *row = band;
    for (int y = 0; y < BAND_TRIAL_ROWS; y++) {
        row = band + y * size;
        row[0] = (uint8_t)filters[choice(trial, 1, 3)];
        for (int at = 0; row[0] != PNG_FILTER_UP && at < size - 1; at++)
            row[1 + at] = (uint8_t)(pixels_row(&trial->picture, y)[at / pixel_bytes] >>
                                    8 * (at % pixel_bytes));
    }
    return (struct band_row){band, row, size, pixel_bytes, size};
}

static const struct band_tokens *tokens_of(const struct cpu_kernels *kernels,
                                           const struct trial *trial, int times)
{
    static uint64_t tokens[2 * TRIAL_MAX_WIDTH + 4];
    static struct band_tokens found;
    struct band_row row = band_row_of(trial);
    AGAIN kernels->find_tokens(&row, (found = (struct band_tokens){tokens}, &found));
    return &found;
}

CHECK(find_runs)
{
    struct band_row row = band_row_of(trial);
    uint8_t *bytes = (uint8_t *)row.bytes;
    for (int at = row.size - 1; at > 0; at--)
        bytes[at] =
            at > row.pixel_bytes && bytes[at] == bytes[at - row.pixel_bytes] ? 0 : bytes[at];
    bytes[0] = PNG_FILTER_PAETH;
    int count = 0;
    AGAIN count = kernels->find_runs(&row, (struct zero_run *)result_of(trial));
    return (size_t)count * sizeof(struct zero_run);
}

CHECK(find_tokens)
{
    const struct band_tokens *found = tokens_of(kernels, trial, times);
    memcpy(trial->result, found->tokens, found->count * sizeof *found->tokens);
    return found->count * sizeof *found->tokens;
}

static struct part_codes codes_of(const struct trial *trial)
{
    struct part_codes parts;
    for (int part = 0; part < TOKEN_PARTS; part++) {
        uint32_t random = pixels_row(&trial->junk, 2)[part], length = 1 + random % LITERAL_MAX_BITS;
        parts.of[part] = part < PART_EXTRA_BITS ? random >> (32 - length) << 8 | length
                                                : (uint32_t)(part - PART_EXTRA_BITS);
    }
    return parts;
}

CHECK(write_tokens)
{
    const struct band_tokens *found = tokens_of(kernels, trial, 1);
    struct part_codes parts = codes_of(trial);
    struct bit_writer writer = {trial->result};
    AGAIN kernels->write_tokens((writer = (struct bit_writer){trial->result}, &writer), found,
                                &parts);
    return (size_t)(writer.at - trial->result) + 1;
}

CHECK(write_literals)
{
    struct part_codes parts = codes_of(trial);
    struct literal_codes codes;
    static uint8_t bytes[3 * TRIAL_MAX_WIDTH + ROW_SPARE_BYTES];
    int spread =
        choice(trial, 1, 4); /* mostly small residuals with short codes, as in a photograph */
    for (size_t at = 0; at < sizeof bytes; at++)
        bytes[at] = (uint8_t)((int8_t)trial->junk.data[at] / (at % 97 ? 1 << 2 * spread : 1));
    for (int byte = 0; byte < 256; byte++) {
        uint8_t length = (uint8_t)parts.of[byte];
        length = abs((int8_t)byte) < 8 ? (uint8_t)(1 + length % 3) : length;
        literal_code_set(&codes, byte, (uint16_t)(parts.of[byte] >> 8 & bits_below(length)),
                         length);
    }
    struct bit_writer writer = {trial->result};
    AGAIN kernels->write_literals(
        (writer = (struct bit_writer){trial->result, 0, choice(trial, 0, 8)}, &writer), bytes,
        (size_t)trial->width * 3, &codes, trial->junk.data);
    return (size_t)(writer.at - trial->result) + 1;
}

CHECK(find_spots)
{
    const uint32_t *row = pixels_row(&trial->picture, 0);
    ptrdiff_t down = trial->picture.pitch_bytes / 4;
    struct placed_spot spots[NEEDLE_MAX_SPOTS];
    int count = 1 + (choice(trial, 0, 3) ? choice(trial, 1, 3) : NEEDLE_MAX_SPOTS - 1);
    /* They fit at this place, which may lie past the end, and on calm pictures at others. */
    int at = (int)(~trial->choices % (unsigned)(trial->width + 8));
    for (int i = 0; i < count; i++) {
        ptrdiff_t offset = i * 7 % 9 * down + i * 5 % 32;
        spots[i] = (struct placed_spot){offset, row[at + offset]};
    }
    AGAIN result_of(trial)[0] = (uint32_t)kernels->find_spots(row, trial->width, spots, count);
    return 4;
}

CHECK(planes_row)
{
    AGAIN kernels->planes_row(trial->result, PLANE_TRIAL_PITCH, pixels_row(&trial->junk, 0),
                              trial->width);
    for (int plane = 0; plane < COLOUR_PLANES; plane++)
        memset(&trial->result[plane * PLANE_TRIAL_PITCH + trial->width], 0, PLANE_CHUNK - 1);
    return (size_t)COLOUR_PLANES * PLANE_TRIAL_PITCH;
}

CHECK(means_row)
{
    memcpy(trial->result, trial->junk.data, row_bytes(trial) + 64);
    AGAIN kernels->means_row(trial->result, trial->result,
                             (const uint8_t *)pixels_row(&trial->junk, 1), 1 << choice(trial, 0, 7),
                             trial->width);
    return (size_t)trial->width;
}

CHECK(find_shape)
{
    const uint8_t *means = (choice(trial, 3, 2) ? trial->junk : trial->picture).data;
    const uint8_t *place = means + ~trial->choices % (unsigned)(trial->width + PLANE_CHUNK);
    struct placed_probe probes[40];
    struct shape_row row = {means,
                            probes,
                            20 - choice(trial, 0, 21),
                            40 - choice(trial, 1, 20),
                            1 + (25000 >> (choice(trial, 1, 11) + 7) % 11),
                            1 + (600 >> choice(trial, 2, 5)),
                            sum_within((1000 + 500 * choice(trial, 2, 21)) % (LOSS_ALL + 500))};
    for (int i = 0; i < row.probe_count; i++) {
        int32_t first = (int32_t)(i % 7 * trial->junk.pitch_bytes) + i * 13, second = i * 29;
        int value =
            i < row.pair_count ? half_difference(place[first], place[second]) : place[first];
        uint32_t low = (uint32_t)min_int(value + i % 3, 253) * 0x01010101;
        probes[i] = (struct placed_probe){first, second, low, low + 0x02020202};
    }
    uint16_t *sums = (uint16_t *)(result_of(trial) + 1);
    int x = 0;
    AGAIN x = kernels->find_shape(&row, choice(trial, 3, 3), trial->width, sums);
    for (int lane = 0; lane < PLANE_CHUNK; lane++)
        sums[lane] = x < trial->width && sums[lane] <= row.max_sum ? sums[lane] : UINT16_MAX;
    result_of(trial)[0] = (uint32_t)x;
    return 4 + PLANE_CHUNK * sizeof *sums;
}

CHECK(strengths)
{
    static uint8_t memory[NEEDLE_PLANES][3][PLANE_TRIAL_PITCH];
    struct planes needle = {&memory[0][1][1], sizeof memory[0][0], sizeof memory[0]};
    const struct pixels *from = choice(trial, 0, 2) ? &trial->junk : &trial->earlier;
    struct planes seen = {from->data + from->pitch_bytes + 1, from->pitch_bytes,
                          3 * from->pitch_bytes};
    for (int y = 0; y < 3; y++) {
        for (int plane = 0; plane < COLOUR_PLANES; plane++)
            memcpy(memory[plane][y], pixels_row(&trial->picture, 3 * plane + y), PLANE_TRIAL_PITCH);
        for (int x = 0; x < PLANE_TRIAL_PITCH; x++) {
            uint32_t random = pixels_row(&trial->junk, 10 + y)[x % TRIAL_MAX_WIDTH];
            memory[PLANE_OPAQUE][y][x] = random % 8 ? 255 : 0;
            memory[PLANE_CONTRAST][y][x] = (uint8_t)max_int((int)(random >> 24), 1);
        }
    }
    uint8_t *to = trial->result;
    AGAIN for (int x = 0; x < trial->width; x += PLANE_CHUNK)
    {
        to = &trial->result[x + x / PLANE_CHUNK];
        to[PLANE_CHUNK] = (uint8_t)kernels->strengths(to, &seen, &needle, x, 0);
    }
    return (size_t)(to - trial->result) + PLANE_CHUNK + 1;
}

#define ROW(name)                                                                                  \
    {                                                                                              \
#name, offsetof(struct cpu_kernels, name), name                                            \
    }

const struct check checks[] = {ROW(take_row),
                               ROW(gray_row),
                               ROW(mix_columns),
                               ROW(mix_row),
                               ROW(halve_row),
                               ROW(two_thirds_row),
                               ROW(yuv_row),
                               ROW(quantize_samples),
                               ROW(gather_row),
                               ROW(diff_row),
                               ROW(histogram_row),
                               ROW(segment_row),
                               ROW(find_spots),
                               ROW(planes_row),
                               ROW(means_row),
                               ROW(find_shape),
                               ROW(strengths),
                               ROW(find_anchors),
                               ROW(code_tile),
                               ROW(code_key_row),
                               ROW(pack_samples),
                               ROW(paeth_row),
                               ROW(average_row),
                               ROW(residual_cost),
                               ROW(survey_row),
                               ROW(find_runs),
                               ROW(adler),
                               ROW(find_tokens),
                               ROW(write_tokens),
                               ROW(write_literals),
                               {0}};

_Static_assert(COUNT_OF(checks) - 1 == sizeof(struct cpu_kernels) / sizeof(void (*)(void)),
               "each kernel needs a check");
