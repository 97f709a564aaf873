/* Samples that lie side by side go in vectors. Any others, and the end of a row, go singly. */
#include "codec/cpu/kernels.h"
#include "codec/cpu/neon.h"

/* Converting and narrowing saturate, and give 0 for NaN. */
ALWAYS_INLINE uint16x4_t four_levels(const uint8_t *from, enum sample_type type)
{
    if (type == SAMPLE_FLOAT64) {
        uint64x2_t low = vcvtnq_u64_f64(vld1q_f64((const double *)from) * 255);
        uint64x2_t high = vcvtnq_u64_f64(vld1q_f64((const double *)from + 2) * 255);
        return vqmovn_u32(vcombine_u32(vqmovn_u64(low), vqmovn_u64(high)));
    }
    float32x4_t values;
    if (type == SAMPLE_FLOAT32)
        values = vld1q_f32((const float *)from);
    else if (type == SAMPLE_BFLOAT16)
        values = vreinterpretq_f32_u32(vshll_n_u16(vld1_u16((const uint16_t *)from), 16));
    else
        values = vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16((const uint16_t *)from)));
    return vqmovn_u32(vcvtnq_u32_f32(values * 255));
}

static void quantize_samples_neon(uint8_t *to, const uint8_t *from, ptrdiff_t stride_bytes,
                                  int count, enum sample_type type)
{
    int i = 0;
    for (; stride_bytes == sample_bytes(type) && i + 8 <= count; i += 8)
        vst1_u8(to + i, vqmovn_u16(vcombine_u16(four_levels(from + i * stride_bytes, type),
                                                four_levels(from + (i + 4) * stride_bytes, type))));
    for (; i < count; i++)
        to[i] = (uint8_t)sample_level(from + i * stride_bytes, type);
}

ALWAYS_INLINE uint8x16x4_t load_planar(const struct array *row, int x)
{
    return (uint8x16x4_t){{load(row->blue + x), load(row->green + x), load(row->red + x),
                           row->alpha ? load(row->alpha + x) : vdupq_n_u8(0)}};
}

/* With four samples to a pixel and no alpha, it reads one that is not the array's. */
ALWAYS_INLINE uint8x16x4_t load_interleaved(const struct array *row, int x)
{
    bool red_first = row->red < row->blue;
    const uint8_t *from = (red_first ? row->red : row->blue) + x * row->column_stride_bytes;
    uint8x16x4_t planes;
    if (row->column_stride_bytes == 3) {
        uint8x16x3_t three = vld3q_u8(from);
        planes = (uint8x16x4_t){{three.val[0], three.val[1], three.val[2]}};
    } else {
        planes = vld4q_u8(from);
    }
    return (uint8x16x4_t){{red_first ? planes.val[2] : planes.val[0], planes.val[1],
                           red_first ? planes.val[0] : planes.val[2],
                           row->alpha ? planes.val[3] : vdupq_n_u8(0)}};
}

static void gather_row_neon(uint32_t *to, const struct array *given, int count)
{
    struct array row = *given;
    int x = 0;
    for (; row.column_stride_bytes == 1 && x + 16 <= count; x += 16)
        vst4q_u8((uint8_t *)(to + x), load_planar(&row, x));
    for (bool is_interleaved = array_is_interleaved(&row); is_interleaved && x + 16 < count;
         x += 16)
        vst4q_u8((uint8_t *)(to + x), load_interleaved(&row, x));
    for (; x < count; x++)
        to[x] = array_pixel(&row, SAMPLE_UINT8, x * row.column_stride_bytes);
}

void array_kernels_neon(struct cpu_kernels *kernels)
{
    kernels->quantize_samples = quantize_samples_neon;
    kernels->gather_row = gather_row_neon;
}
