#include <isa-l/igzip_lib.h>

#include "codec/cpu/kernels.h"

static void pack_samples_scalar(uint8_t *to, const uint32_t *from, int count,
                                enum pixel_order order, enum png_samples samples)
{
    for (int x = 0; x < count; x++) {
        uint32_t sample = png_sample(from[x], order, samples);
        for (int byte = 0; byte < png_pixel_bytes(samples); byte++)
            *to++ = (uint8_t)(sample >> 8 * byte);
    }
}

static void paeth_row_scalar(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                             int pixel_bytes)
{
    for (int i = 0; i < count; i++)
        to[i] =
            (uint8_t)(row[i] - paeth_guess(row[i - pixel_bytes], above[i], above[i - pixel_bytes]));
}

static void average_row_scalar(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                               int pixel_bytes)
{
    for (int i = 0; i < count; i++)
        to[i] = (uint8_t)(row[i] - (row[i - pixel_bytes] + above[i]) / 2);
}

static uint32_t adler_scalar(uint32_t adler, const uint8_t *bytes, size_t size)
{
    return isal_adler32(adler, bytes, size);
}

ALWAYS_INLINE uint32_t equal_bytes(const uint8_t *a, const uint8_t *b)
{
    uint32_t equal = 0;
    for (int i = 0; i < LOOK_BYTES; i += 8) {
        uint64_t ours, theirs, low_bits = 0x7f7f7f7f7f7f7f7f;
        memcpy(&ours, a + i, sizeof ours);
        memcpy(&theirs, b + i, sizeof theirs);
        uint64_t difference = le64toh(ours ^ theirs);
        uint64_t top_bits = ~(((difference & low_bits) + low_bits) | difference | low_bits);
        equal |= (uint32_t)(top_bits * 0x0002040810204081 >> 56) << i; /* gathers those eight */
    }
    return equal;
}

ALWAYS_INLINE uint32_t zero_words(const uint8_t *at)
{
    uint32_t zeros = 0;
    for (int i = 0; i < 8; i++)
        zeros |= (uint32_t)(memcmp(at + 8 * i, &(uint64_t){0}, 8) == 0) << i;
    return zeros;
}

#include "codec/cpu/code_band.h"

void deflate_kernels_scalar(struct cpu_kernels *kernels)
{
    kernels->pack_samples = pack_samples_scalar;
    kernels->paeth_row = paeth_row_scalar;
    kernels->average_row = average_row_scalar;
    kernels->adler = adler_scalar;
    set_band_kernels(kernels);
}
