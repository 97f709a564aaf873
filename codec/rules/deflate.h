/* The symbols of deflate (RFC 1951) and the filters of PNG, as every engine uses them. */
#pragma once

#include "base/bits.h"
#include "codec/engine.h"

#define DEFLATE_WINDOW_BYTES 32768
#define DEFLATE_MIN_MATCH 3
#define DEFLATE_MAX_MATCH 258
#define END_OF_BLOCK 256
#define LITLEN_SYMBOLS 286
#define DISTANCE_SYMBOLS 30
#define ADLER_MODULUS 65521

enum png_filter {
    PNG_FILTER_NONE = 0,
    PNG_FILTER_UP = 2, /* only for a row that repeats the one above, and so is all zeros */
    PNG_FILTER_AVERAGE = 3,
    PNG_FILTER_PAETH = 4,
};

/* A length or a distance: a symbol, then some bits as they are. */
struct deflate_symbol {
    int symbol, extra_bits, extra;
};

PORTABLE struct deflate_symbol length_symbol(int length)
{
    int above = length - DEFLATE_MIN_MATCH;
    int extra_bits = bits_highest((uint32_t)above | 4) - 2;
    struct deflate_symbol coded = {257 + 4 * extra_bits + (above >> extra_bits), extra_bits,
                                   above & ((1 << extra_bits) - 1)};
    struct deflate_symbol longest = {285, 0, 0};
    return length == DEFLATE_MAX_MATCH ? longest : coded;
}

PORTABLE struct deflate_symbol distance_symbol(int distance)
{
    int above = distance - 1;
    int extra_bits = bits_highest((uint32_t)above | 2) - 1;
    struct deflate_symbol coded = {2 * extra_bits + (above >> extra_bits), extra_bits,
                                   above & ((1 << extra_bits) - 1)};
    return coded;
}

PORTABLE int png_pixel_bytes(enum png_samples samples)
{
    return samples == PNG_SAMPLES_RGB ? 3 : samples == PNG_SAMPLES_RGBA ? 4 : 1;
}

/* With its filter byte. */
PORTABLE int png_row_bytes(int width, enum png_samples samples)
{
    return 1 + width * png_pixel_bytes(samples);
}

PORTABLE int png_band_rows(int band, int height)
{
    return min_int(PNG_BAND_ROWS, height - band * PNG_BAND_ROWS);
}

PORTABLE int png_band_count(int height)
{
    return divide_up(height, PNG_BAND_ROWS);
}

/* Where a band of a request lies. */
struct band_place {
    struct pixels picture;
    int picture_index, top, rows;
};

PORTABLE struct band_place png_band_place(const struct pixels *first, int band)
{
    int bands = png_band_count(first->height), index = band / bands;
    struct band_place place = {*first, index, band % bands * PNG_BAND_ROWS,
                               png_band_rows(band % bands, first->height)};
    place.picture.data = (uint8_t *)pixels_row(first, index * first->height);
    return place;
}

/* Lists the numbers of the wanted bands, and returns how many they are. */
static inline int png_list_bands(const struct deflate_request *request, uint16_t *numbers)
{
    int count = 0;
    for (int band = 0; band < request->count * png_band_count(request->pixels.height); band++) {
        if (!request->wanted || request->wanted[band])
            numbers[count++] = (uint16_t)band;
    }
    return count;
}

/* No code is longer than 15 bits, and no match of three bytes longer than 48. */
PORTABLE size_t png_band_max_bytes(int width, enum png_samples samples)
{
    return (size_t)png_row_bytes(width, samples) * PNG_BAND_ROWS * 2 + 1024;
}

/* A pixel as the file holds it, first byte lowest. */
PORTABLE uint32_t png_sample(uint32_t pixel, enum pixel_order order, enum png_samples samples)
{
    if (samples == PNG_SAMPLES_BLUE)
        return pixel_clean(pixel, order) & 0xff;
    return pixel_clean(pixel, order == PIXELS_RGBX ? PIXELS_BGRX : PIXELS_RGBX) |
           (samples == PNG_SAMPLES_RGBA ? pixel & 0xff000000 : 0);
}

PORTABLE int paeth_guess(int left, int above, int corner)
{
    int from_left = max_int(above - corner, corner - above);
    int from_above = max_int(left - corner, corner - left);
    int from_corner = max_int(left + above - 2 * corner, 2 * corner - left - above);
    if (from_left <= from_above && from_left <= from_corner)
        return left;
    return from_above <= from_corner ? above : corner;
}

PORTABLE uint32_t paeth_residual(uint32_t sample, uint32_t left, uint32_t above, uint32_t corner,
                                 enum png_samples samples)
{
    uint32_t residual = 0;
    for (int shift = 0; shift < 24 || (shift == 24 && samples == PNG_SAMPLES_RGBA); shift += 8) {
        int guess = paeth_guess((int)(left >> shift & 0xff), (int)(above >> shift & 0xff),
                                (int)(corner >> shift & 0xff));
        residual |= (((sample >> shift) - (uint32_t)guess) & 0xff) << shift;
    }
    return residual;
}

/* The rows of a band that decide its filter. */
#define FILTER_TRIAL_STEP 16
#define FILTER_TRIAL_FIRST 5

/* Roughly the bits that the Paeth filter saves on a pixel that has neighbours. It wins on
 * photographs and gradients. It loses on text, whose few colours and repeated shapes match best as
 * they are. */
PORTABLE int paeth_gain(const struct pixels *pixels, enum png_samples samples, int x, int y)
{
    const uint32_t *row = pixels_row(pixels, y) + x, *upper = pixels_row(pixels, y - 1) + x;
    uint32_t used_bits = samples == PNG_SAMPLES_RGBA ? UINT32_MAX : 0xffffff;
    if ((((row[0] ^ row[-1]) | (row[0] ^ upper[0])) & used_bits) == 0)
        return 0;
    uint32_t sample = png_sample(row[0], pixels->order, samples);
    uint32_t left = png_sample(row[-1], pixels->order, samples);
    uint32_t above = png_sample(upper[0], pixels->order, samples);
    uint32_t residual =
        paeth_residual(sample, left, above, png_sample(upper[-1], pixels->order, samples), samples);
    int gain = sample == left || sample == above ? 0 : 6 * png_pixel_bytes(samples);
    for (int shift = 0; residual && shift < 8 * png_pixel_bytes(samples); shift += 8) {
        int signed_byte = (int)((residual >> shift ^ 0x80) & 0xff) - 0x80;
        gain -= 2 + bits_highest((uint32_t)max_int(signed_byte, -signed_byte) << 1 | 1);
    }
    return gain;
}

/* In bytes. Filtered samples are small numbers, and cheaper as they are than a short match. */
PORTABLE int shortest_match(enum png_filter filter, int pixel_bytes)
{
    return filter != PNG_FILTER_NONE ? 12 : pixel_bytes == 3 ? DEFLATE_MIN_MATCH : 4;
}

/* In bytes, of whole pixels. */
PORTABLE int longest_match(int pixel_bytes)
{
    return pixel_bytes == 4 ? DEFLATE_MAX_MATCH / 4 * 4 : DEFLATE_MAX_MATCH;
}

/* Adler-32 sums of one row, before any modulus: of its bytes, and of each byte times its distance
 * from the row's end, the last counting once. */
struct row_sums {
    uint64_t plain, weighted;
};

PORTABLE uint32_t adler_add_row(uint32_t adler, struct row_sums sums, int row_bytes)
{
    uint64_t low = adler & 0xffff;
    uint64_t high = (adler >> 16) + low * (uint64_t)row_bytes + sums.weighted;
    return (uint32_t)(high % ADLER_MODULUS << 16 | (low + sums.plain) % ADLER_MODULUS);
}

/* Adds the sample that starts `bytes_left` from the row's end. */
PORTABLE void row_sums_add(struct row_sums *sums, uint32_t sample, int bytes_left)
{
    uint32_t second = sample >> 8 & 0xff, third = sample >> 16 & 0xff, fourth = sample >> 24;
    uint32_t total = (sample & 0xff) + second + third + fourth;
    sums->plain += total;
    sums->weighted += total * (uint32_t)bytes_left - second - 2 * third - 3 * fourth;
}
