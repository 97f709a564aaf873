/* Buffers and pictures on the device, and waiting for it. */
#include "gpu/cuda_engine.cuh"

#include <stdlib.h>
#include <time.h>

extern "C" {
#include "base/clock.h"
}

#define PITCH_UNIT_BYTES 128
#define SPIN_US                                                                                    \
    2000 /* longer than our own work takes; beyond it, the GPU is busy with other things */
#define NAP_NS 100000

int buffer_reserve(cuda_engine *cuda, struct buffer *buffer, size_t size, struct error *err)
{
    if (size <= buffer->size)
        return 0;
    buffer_free(buffer);
    void *data;
    TRY_CUDA(buffer->on_host ? cudaHostAlloc(&data, size, cudaHostAllocMapped)
                             : cudaMalloc(&data, size));
    buffer->data = static_cast<uint8_t *>(data);
    buffer->size = size;
    return 0;
}

void buffer_free(struct buffer *buffer)
{
    if (buffer->data)
        buffer->on_host ? cudaFreeHost(buffer->data) : cudaFree(buffer->data);
    *buffer = {nullptr, 0, buffer->on_host};
}

int wait_for_event(cuda_engine *cuda, cudaEvent_t event, struct error *err)
{
    const struct timespec nap = {0, NAP_NS};
    int64_t spin_until_us = clock_now_us() + SPIN_US;
    cudaError_t result;
    while ((result = cudaEventQuery(event)) == cudaErrorNotReady) {
        if (clock_now_us() > spin_until_us)
            nanosleep(&nap, nullptr);
    }
    TRY_CUDA(result);
    return 0;
}

int wait_for_work(cuda_engine *cuda, struct error *err)
{
    TRY_CUDA(cudaEventRecord(cuda->finished, cuda->work));
    return wait_for_event(cuda, cuda->finished, err);
}

struct fence {
    struct engine *engine;
    cudaEvent_t event;
};

int cuda_fence_queue(struct engine *engine, struct fence **fence, struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    if (!*fence && !(*fence = static_cast<struct fence *>(calloc(1, sizeof **fence))))
        return error_no_memory(err);
    (*fence)->engine = engine;
    if (!(*fence)->event)
        TRY_CUDA(cudaEventCreateWithFlags(&(*fence)->event, cudaEventDisableTiming));
    TRY_CUDA(cudaEventRecord((*fence)->event, cuda->work));
    return 0;
}

bool cuda_fence_is_passed(struct fence *fence)
{
    on_device scope(fence->engine);
    return cudaEventQuery(fence->event) != cudaErrorNotReady;
}

int cuda_fence_wait(struct fence *fence, struct error *err)
{
    on_device scope(fence->engine);
    return wait_for_event(scope.cuda, fence->event, err);
}

void cuda_fence_free(struct fence *fence)
{
    on_device scope(fence->engine);
    if (fence->event)
        cudaEventDestroy(fence->event);
    free(fence);
}

int send_argument(cuda_engine *cuda, const void *data, size_t size, const void **data_dev,
                  struct error *err)
{
    TRY(buffer_reserve(cuda, &cuda->arguments_dev, size, err));
    TRY_CUDA(
        cudaMemcpyAsync(cuda->arguments_dev.data, data, size, cudaMemcpyHostToDevice, cuda->work));
    cuda->engine.uploaded_bytes += size;
    *data_dev = cuda->arguments_dev.data;
    return 0;
}

int cuda_picture_new(struct engine *engine, struct pixels *out, int width, int height,
                     struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    TRY(pixels_check_size(width, height, err));
    ptrdiff_t pitch_bytes = (ptrdiff_t)divide_up(4 * width, PITCH_UNIT_BYTES) * PITCH_UNIT_BYTES;
    struct buffer memory = {};
    TRY(buffer_reserve(cuda, &memory, pitch_bytes * height, err));
    *out = {memory.data, pitch_bytes, width, height, PIXELS_BGRX, true};
    TRY_CUDA(cudaMemsetAsync(memory.data, 0, memory.size, cuda->work));
    return 0;
}

void cuda_picture_free(struct engine *engine, struct pixels *picture)
{
    on_device scope(engine);
    struct buffer memory = {picture->data, 0, false};
    buffer_free(&memory);
    *picture = {};
}

int cuda_read(struct engine *engine, const struct pixels *picture, const struct pixels *to,
              struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    size_t row_bytes = (size_t)4 * picture->width;
    TRY_CUDA(cudaMemcpy2DAsync(to->data, to->pitch_bytes, picture->data, picture->pitch_bytes,
                               row_bytes, picture->height, cudaMemcpyDeviceToHost, cuda->work));
    engine->readback_bytes += row_bytes * picture->height;
    return wait_for_work(cuda, err);
}
