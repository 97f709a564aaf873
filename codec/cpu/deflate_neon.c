#include "codec/cpu/kernels.h"
#include "codec/cpu/neon.h"

static void pack_samples_neon(uint8_t *to, const uint32_t *from, int count, enum pixel_order order,
                              enum png_samples samples)
{
    int x = 0, size = png_pixel_bytes(samples);
    for (; x + 16 <= count; x += 16) {
        uint8x16x4_t planes = vld4q_u8((const uint8_t *)(from + x));
        uint8x16_t red = order == PIXELS_RGBX ? planes.val[0] : planes.val[2];
        uint8x16x3_t rgb = {{red, planes.val[1], planes.val[0] ^ planes.val[2] ^ red}};
        if (samples == PNG_SAMPLES_BLUE)
            vst1q_u8(to + x, rgb.val[2]);
        else if (samples == PNG_SAMPLES_RGB)
            vst3q_u8(to + 3 * x, rgb);
        else
            vst4q_u8(to + 4 * x,
                     ((uint8x16x4_t){{rgb.val[0], rgb.val[1], rgb.val[2], planes.val[3]}}));
    }
    for (int at = x * size; at < count * size; at++)
        to[at] = (uint8_t)(png_sample(from[at / size], order, samples) >> 8 * (at % size));
}

/* See paeth_row_avx2. */
static void paeth_row_neon(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                           int pixel_bytes)
{
    for (int i = 0; i < count; i += 16) {
        uint8x16_t left = load(row + i - pixel_bytes), up = load(above + i);
        uint8x16_t corner = load(above + i - pixel_bytes);
        uint8x16_t low = vminq_u8(left, up), high = vmaxq_u8(left, up);
        uint8x16_t down = vqsubq_u8(corner, low), rise = vqsubq_u8(high, corner);
        uint8x16_t guess = vbslq_u8(vcleq_u8(rise, down >> 1), low, corner);
        vst1q_u8(to + i, load(row + i) - vbslq_u8(vcleq_u8(down, rise >> 1), high, guess));
    }
}

static void average_row_neon(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                             int pixel_bytes)
{
    for (int i = 0; i < count; i += 16)
        vst1q_u8(to + i, load(row + i) - vhaddq_u8(load(row + i - pixel_bytes), load(above + i)));
}

ALWAYS_INLINE uint32_t equal_bytes(const uint8_t *a, const uint8_t *b)
{
    uint8x16_t low = vceqq_u8(load(a), load(b)), high = vceqq_u8(load(a + 16), load(b + 16));
    return (uint32_t)bits_of_bytes(low, high, low, high);
}

ALWAYS_INLINE uint32_t zero_words(const uint8_t *at)
{
    uint8x16_t any =
        vpmaxq_u8(vpmaxq_u8(load(at), load(at + 16)), vpmaxq_u8(load(at + 32), load(at + 48)));
    uint8x8_t zeros = vceqz_u8(vget_low_u8(vpmaxq_u8(any, any)));
    return vaddv_u8(zeros & vcreate_u8(0x8040201008040201));
}

#include "codec/cpu/code_band.h"

void deflate_kernels_neon(struct cpu_kernels *kernels)
{
    set_band_kernels(kernels);
    kernels->pack_samples = pack_samples_neon;
    kernels->paeth_row = paeth_row_neon;
    kernels->average_row = average_row_neon;
}
