/* The CUDA engine's state and operations, for the files that make it up.
 *
 * All kernels run in order on one stream. Uploads have a stream of their own, so that the next
 * picture arrives while this one is coded. Results are written straight into host memory. */
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>
#include <initializer_list>

extern "C" {
#include "codec/engine.h"
}

#define STAGING_SLOTS 2

/* Memory that grows to the largest need. It starts zeroed. */
struct buffer {
    uint8_t *data;
    size_t size;
    bool on_host; /* pinned, and at the same address on the device */
};

struct staging_slot {
    struct buffer memory;
    cudaEvent_t read; /* by the kernels that it was filled for */
};

/* The driver's own calls make a device current without touching the caller's choice of one. */
struct driver {
    decltype(&cuDeviceGet) device_get;
    decltype(&cuDevicePrimaryCtxRetain) retain;
    decltype(&cuDevicePrimaryCtxRelease) release;
    decltype(&cuCtxPushCurrent) push;
    decltype(&cuCtxPopCurrent) pop;
};

struct cuda_engine {
    struct engine engine;
    struct driver driver;
    int gpu, multiprocessors;
    CUdevice device;
    CUcontext context;
    cudaStream_t work, upload;
    cudaEvent_t uploaded, finished, handover;
    struct staging_slot staging[STAGING_SLOTS];
    int staging_turn;
    bool staged, borrowing;
    struct buffer arguments_dev, scratch_dev; /* for the length of one operation */
    struct buffer reply_host, bands_host;
    struct jpeg_decoder *jpeg; /* from the first JPEG on */
};

/* Opens every operation: the engine's device is current while it lives. By default, allocating or
 * asking for an event would spoil a graph that any thread of the host program is capturing. */
class on_device
{
  public:
    explicit on_device(struct engine *engine) : cuda(reinterpret_cast<cuda_engine *>(engine))
    {
        cuda->driver.push(cuda->context);
        cudaThreadExchangeStreamCaptureMode(&capture_mode);
    }
    ~on_device()
    {
        cudaThreadExchangeStreamCaptureMode(&capture_mode);
        CUcontext ours;
        cuda->driver.pop(&ours);
    }
    on_device(const on_device &) = delete;

    cuda_engine *const cuda;

  private:
    cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeRelaxed;
};

/* Running out of memory is FAULT_NO_MEMORY. Any other failure is FAULT_FAILED, and breaks the
 * engine. */
int cuda_failed(cuda_engine *cuda, cudaError_t result, const char *where, struct error *err);

/* Each returns from a function that has `err` in scope. The second needs `cuda` too. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        if (int status_ = (call); status_ < 0)                                                     \
            return status_;                                                                        \
    } while (0)
#define TRY_CUDA(call)                                                                             \
    do {                                                                                           \
        if (cudaError_t result_ = (call); result_ != cudaSuccess)                                  \
            return cuda_failed(cuda, result_, __func__, err);                                      \
    } while (0)

/* Unlike <<<>>>, this reports the launch's own error, and not one that the host program left. */
template <typename job_type>
cudaError_t launch(cuda_engine *cuda, void (*kernel)(job_type), dim3 blocks, dim3 threads,
                   job_type job)
{
    void *arguments[] = {&job};
    return cudaLaunchKernel(kernel, blocks, threads, arguments, 0, cuda->work);
}

/* memory.cu */

/* What the buffer held is lost if it grows. */
int buffer_reserve(cuda_engine *cuda, struct buffer *buffer, size_t size, struct error *err);
void buffer_free(struct buffer *buffer);

/* Lays arrays out in a buffer. With no base it only measures. */
struct layout {
    uint8_t *base;
    size_t size;

    template <typename item> void place(item **array, size_t count)
    {
        *array = base ? reinterpret_cast<item *>(base + size) : nullptr;
        size += (count * sizeof(item) + 255) / 256 * 256;
    }
};

int wait_for_event(cuda_engine *cuda, cudaEvent_t event, struct error *err);
int wait_for_work(cuda_engine *cuda, struct error *err);

int cuda_fence_queue(struct engine *engine, struct fence **fence, struct error *err);
bool cuda_fence_is_passed(struct fence *fence);
int cuda_fence_wait(struct fence *fence, struct error *err);
void cuda_fence_free(struct fence *fence);

/* Queues a copy of a few host bytes, which may be reused at once, for the next kernels. */
int send_argument(cuda_engine *cuda, const void *data, size_t size, const void **data_dev,
                  struct error *err);

int cuda_picture_new(struct engine *engine, struct pixels *out, int width, int height,
                     struct error *err);
void cuda_picture_free(struct engine *engine, struct pixels *picture);
int cuda_read(struct engine *engine, const struct pixels *picture, const struct pixels *to,
              struct error *err);

/* staging.cu */

/* These give the same input on the device, where later kernels will find at least the `wanted`
 * tiles (NULL for all). Launch those before staging more. At last, end_staging waits until host
 * memory has been read.
 */
int stage_pixels(cuda_engine *cuda, struct pixels *pixels, const struct tile_set *wanted,
                 struct error *err);
int stage_planes(cuda_engine *cuda, struct yuv_planes *planes, struct error *err);
int end_staging(cuda_engine *cuda, struct error *err);

/* Says that no later kernel reads the borrowed pixels, so their owner need not wait for those. */
int end_borrowing(cuda_engine *cuda, struct error *err);

void cuda_pin(struct engine *engine, void *memory, size_t size);
void cuda_unpin(struct engine *engine, void *memory);
int cuda_borrow(struct engine *engine, const void *first, const void *last, void *cuda_stream,
                struct error *err);
int cuda_give_back(struct engine *engine, void *cuda_stream, struct error *err);

/* draw.cu */
int cuda_draw(struct engine *engine, const struct drawing *drawing, struct error *err);
int cuda_blend(struct engine *engine, const struct pixels *to, const struct cursor *cursor,
               struct error *err);
int cuda_convert_yuv(struct engine *engine, const struct pixels *to, const struct yuv_planes *from,
                     struct error *err);

/* array.cu */
int cuda_convert_array(struct engine *engine, const struct pixels *to, const struct array *from,
                       enum alpha_use alpha_use, struct error *err);

/* coder.cu */
int cuda_coder_new(struct engine *engine, struct coder **out, int width, int height, int in_flight,
                   struct error *err);
void cuda_coder_free(struct coder *coder);
int cuda_coder_submit(struct coder *coder, const struct coder_input *input, struct error *err);
int cuda_coder_submit_kept(struct coder *coder, const struct tile_set *tiles, struct error *err);
int cuda_coder_collect(struct coder *coder, struct coded_tiles *out, struct error *err);

/* deflate.cu */
int cuda_deflate_bands(struct engine *engine, const struct deflate_request *request,
                       struct deflated_band *bands, struct error *err);

/* jpeg.cu */
bool cuda_decodes_jpeg(struct engine *engine);
int cuda_decode_jpeg(struct engine *engine, const uint8_t *data, size_t size,
                     const struct yuv_planes *to, struct error *err);
void jpeg_decoder_free(struct jpeg_decoder *jpeg);

/* find.cu */
int cuda_find(struct engine *engine, const struct find_request *request, int *done,
              struct error *err);
int cuda_score(struct engine *engine, const struct score_request *request, int *loss,
               struct error *err);

/* analysis.cu */
int cuda_diff(struct engine *engine, const struct diff_request *request, struct diff_result *out,
              struct error *err);
int cuda_histogram(struct engine *engine, const struct pixels *picture,
                   struct segment_limits limits, struct histogram *out, struct error *err);
int cuda_segment(struct engine *engine, const struct pixels *picture, struct segment_limits limits,
                 const struct pixels *to, struct error *err);
