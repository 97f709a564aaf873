/* Converts arrays to pixels. */
#include "gpu/cuda_engine.cuh"

#include "codec/rules/array.h"

#define ARRAY_THREADS 128
#define ARRAY_ROWS_PER_THREAD 8

struct array_job {
    struct pixels to;
    struct array from;
    enum alpha_use alpha_use;
};

/* A thread converts a few pixels of one column, and asks for them all before it stores one. */
template <enum sample_type type> static __global__ void convert_array(array_job job)
{
    int x = blockIdx.x * ARRAY_THREADS + threadIdx.x, top = blockIdx.y * ARRAY_ROWS_PER_THREAD;
    if (x >= job.to.width)
        return;
    uint32_t converted[ARRAY_ROWS_PER_THREAD];
#pragma unroll
    for (int i = 0; i < ARRAY_ROWS_PER_THREAD; i++) {
        ptrdiff_t row = array_row_offset(&job.from, min(top + i, job.to.height - 1));
        converted[i] = array_pixel(&job.from, type, row + x * job.from.column_stride_bytes);
    }
#pragma unroll
    for (int i = 0; i < ARRAY_ROWS_PER_THREAD; i++) {
        if (top + i < job.to.height)
            pixels_row(&job.to, top + i)[x] = pixel_use_alpha(converted[i], job.alpha_use);
    }
}

int cuda_convert_array(struct engine *engine, const struct pixels *to, const struct array *from,
                       enum alpha_use alpha_use, struct error *err)
{
    static void (*const kernels[])(array_job) = {
        convert_array<SAMPLE_UINT8>, convert_array<SAMPLE_FLOAT16>, convert_array<SAMPLE_BFLOAT16>,
        convert_array<SAMPLE_FLOAT32>, convert_array<SAMPLE_FLOAT64>};
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    dim3 blocks(divide_up(to->width, ARRAY_THREADS), divide_up(to->height, ARRAY_ROWS_PER_THREAD));
    TRY_CUDA(launch(cuda, kernels[from->type], blocks, ARRAY_THREADS, {*to, *from, alpha_use}));
    return 0;
}
