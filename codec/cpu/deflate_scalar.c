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

ALWAYS_INLINE int same_bytes(const uint8_t *a, const uint8_t *b)
{
    int count = 0;
    while (count < LOOK_BYTES && a[count] == b[count])
        count++;
    return count;
}

#include "codec/cpu/code_band.h"

void deflate_kernels_scalar(struct cpu_kernels *kernels)
{
    kernels->pack_samples = pack_samples_scalar;
    kernels->paeth_row = paeth_row_scalar;
    kernels->find_tokens = find_tokens;
    kernels->write_tokens = write_tokens;
}
