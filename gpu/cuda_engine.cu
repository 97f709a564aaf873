/* Opens and closes a device, and says why one cannot be used. */
#include "gpu/cuda_engine.cuh"

#include <stdio.h>
#include <stdlib.h>

#include "gpu/loading.cuh"

int cuda_failed(cuda_engine *cuda, cudaError_t result, const char *where, struct error *err)
{
    cudaGetLastError();
    if (result == cudaErrorMemoryAllocation)
        return error_set(err, FAULT_NO_MEMORY, "GPU %d is out of memory", cuda->gpu);
    cuda->engine.broken = true;
    return error_set(err, FAULT_FAILED, "CUDA failed on GPU %d in %s: %s", cuda->gpu, where,
                     cudaGetErrorString(result));
}

static void release_resources(struct engine *engine)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    jpeg_decoder_free(cuda->jpeg);
    for (cudaStream_t stream : {cuda->upload, cuda->work}) {
        if (stream) {
            cudaStreamSynchronize(stream);
            cudaStreamDestroy(stream);
        }
    }
    for (cudaEvent_t event : {cuda->uploaded, cuda->finished, cuda->handover, cuda->staging[0].read,
                              cuda->staging[1].read}) {
        if (event)
            cudaEventDestroy(event);
    }
    for (struct buffer *buffer :
         {&cuda->staging[0].memory, &cuda->staging[1].memory, &cuda->arguments_dev,
          &cuda->scratch_dev, &cuda->reply_host, &cuda->bands_host})
        buffer_free(buffer);
}

static void cuda_close(struct engine *engine)
{
    cuda_engine *cuda = reinterpret_cast<cuda_engine *>(engine);
    if (cuda->context) {
        release_resources(engine);
        cuda->driver.release(cuda->device);
    }
    free(cuda);
}

static const struct engine_ops cuda_ops = {
    .close = cuda_close,
    .picture_new = cuda_picture_new,
    .picture_free = cuda_picture_free,
    .read = cuda_read,
    .pin = cuda_pin,
    .unpin = cuda_unpin,
    .draw = cuda_draw,
    .blend = cuda_blend,
    .convert_yuv = cuda_convert_yuv,
    .convert_array = cuda_convert_array,
    .coder_new = cuda_coder_new,
    .coder_free = cuda_coder_free,
    .coder_submit = cuda_coder_submit,
    .coder_submit_kept = cuda_coder_submit_kept,
    .coder_collect = cuda_coder_collect,
    .deflate_bands = cuda_deflate_bands,
    .diff = cuda_diff,
    .find = cuda_find,
    .score = cuda_score,
    .histogram = cuda_histogram,
    .segment = cuda_segment,
    .decodes_jpeg = cuda_decodes_jpeg,
    .decode_jpeg = cuda_decode_jpeg,
    .borrow = cuda_borrow,
    .give_back = cuda_give_back,
    .fence_queue = cuda_fence_queue,
    .fence_is_passed = cuda_fence_is_passed,
    .fence_wait = cuda_fence_wait,
    .fence_free = cuda_fence_free,
};

static int check_index(int gpu, struct error *err)
{
    int driver_version = 0, count = 0;
    cudaDriverGetVersion(&driver_version);
    if (driver_version == 0)
        return error_set(err, FAULT_NO_GPU, "no NVIDIA driver is installed");
    cudaError_t result = cudaGetDeviceCount(&count);
    if (result != cudaSuccess)
        return error_set(err, FAULT_NO_GPU, "CUDA %d.%d cannot start: %s", CUDART_VERSION / 1000,
                         CUDART_VERSION % 1000 / 10, cudaGetErrorString(result));
    if (gpu < 0 || gpu >= count)
        return error_set(err, FAULT_INVALID,
                         "there is no GPU %d: this machine has %d, numbered from 0", gpu, count);
    return 0;
}

static int retain_context(cuda_engine *cuda, struct error *err)
{
    struct driver *driver = &cuda->driver;
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library || !find_call(library, "cuDeviceGet", &driver->device_get) ||
        !find_call(library, "cuDevicePrimaryCtxRetain", &driver->retain) ||
        !find_call(library, "cuDevicePrimaryCtxRelease_v2", &driver->release) ||
        !find_call(library, "cuCtxPushCurrent_v2", &driver->push) ||
        !find_call(library, "cuCtxPopCurrent_v2", &driver->pop))
        return error_set(err, FAULT_NO_GPU, "the NVIDIA driver cannot be loaded: %s", dlerror());
    CUresult result = driver->device_get(&cuda->device, cuda->gpu);
    if (result == CUDA_SUCCESS)
        result = driver->retain(&cuda->context, cuda->device);
    if (result != CUDA_SUCCESS) /* the two APIs number their errors alike */
        return cuda_failed(cuda, static_cast<cudaError_t>(result), __func__, err);
    return 0;
}

/* Only a launch shows whether this build has code for the card. */
static __global__ void probe(int)
{
}

static int start_device(struct engine *engine, struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    cudaDeviceProp properties;
    TRY_CUDA(cudaGetDeviceProperties(&properties, cuda->gpu));
    snprintf(engine->device, sizeof engine->device, "%s", properties.name);
    cuda->multiprocessors = properties.multiProcessorCount;
    for (cudaStream_t *stream : {&cuda->work, &cuda->upload})
        TRY_CUDA(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
    for (cudaEvent_t *event : {&cuda->uploaded, &cuda->finished, &cuda->handover,
                               &cuda->staging[0].read, &cuda->staging[1].read})
        TRY_CUDA(cudaEventCreateWithFlags(event, cudaEventDisableTiming));
    TRY_CUDA(launch(cuda, probe, 1, 1, 0));
    return wait_for_work(cuda, err);
}

int engine_open_cuda(struct engine **out, int gpu, struct error *err)
{
    TRY(check_index(gpu, err));
    cuda_engine *cuda = static_cast<cuda_engine *>(calloc(1, sizeof *cuda));
    if (!cuda)
        return error_no_memory(err);
    cuda->engine.ops = &cuda_ops;
    cuda->engine.name = "cuda";
    cuda->gpu = gpu;
    cuda->reply_host.on_host = cuda->bands_host.on_host = true;
    int status = retain_context(cuda, err);
    if (status == 0)
        status = start_device(&cuda->engine, err);
    if (status < 0) {
        cuda_close(&cuda->engine);
        return status;
    }
    *out = &cuda->engine;
    return 0;
}
