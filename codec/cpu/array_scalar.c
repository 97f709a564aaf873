#include "codec/cpu/kernels.h"

static void quantize_samples_scalar(uint8_t *to, const uint8_t *from, ptrdiff_t stride_bytes,
                                    int count, enum sample_type type)
{
    for (int i = 0; i < count; i++)
        to[i] = (uint8_t)sample_level(from + i * stride_bytes, type);
}

static void gather_row_scalar(uint32_t *to, const struct array *row, int count)
{
    for (int x = 0; x < count; x++)
        to[x] = array_pixel(row, SAMPLE_UINT8, x * row->column_stride_bytes);
}

void array_kernels_scalar(struct cpu_kernels *kernels)
{
    kernels->quantize_samples = quantize_samples_scalar;
    kernels->gather_row = gather_row_scalar;
}
