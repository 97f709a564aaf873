#include <endian.h>
#include <isa-l/igzip_lib.h>
#include <string.h>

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

static uint32_t adler_scalar(const uint8_t *bytes, size_t size)
{
    return isal_adler32(1, bytes, size);
}

/* Those after the first difference do not matter. */
ALWAYS_INLINE uint32_t equal_bytes(const uint8_t *a, const uint8_t *b)
{
    for (int i = 0; i < LOOK_BYTES; i += 8) {
        uint64_t ours, theirs;
        memcpy(&ours, a + i, sizeof ours);
        memcpy(&theirs, b + i, sizeof theirs);
        if (ours != theirs)
            return (uint32_t)bits_below(i + bits_lowest(le64toh(ours ^ theirs)) / 8);
    }
    return UINT32_MAX;
}

#include "codec/cpu/code_band.h"

void deflate_kernels_scalar(struct cpu_kernels *kernels)
{
    kernels->pack_samples = pack_samples_scalar;
    kernels->paeth_row = paeth_row_scalar;
    kernels->adler = adler_scalar;
    set_band_kernels(kernels);
}
