/* Decodes JPEGs on the card's own decoder, through nvJPEG, where the build, the machine and the
 * card have those. nvJPEG's other back ends are no faster than libjpeg-turbo, and round
 * differently. */
#include "gpu/cuda_engine.cuh"

#if __has_include(<nvjpeg.h>)

#include <nvjpeg.h>
#include <stdlib.h>

#include "gpu/loading.cuh"

#define QUOTED(text) #text
#define LIBRARY_NAME(major) "libnvjpeg.so." QUOTED(major)
#define PLANE_UNIT 64 /* whole blocks of any subsampling */

struct jpeg_decoder {
    decltype(&nvjpegCreateEx) create;
    decltype(&nvjpegDestroy) destroy;
    decltype(&nvjpegJpegStateCreate) create_state;
    decltype(&nvjpegJpegStateDestroy) destroy_state;
    decltype(&nvjpegDecodeBatchedInitialize) initialize;
    decltype(&nvjpegDecodeBatched) decode;
    nvjpegHandle_t handle;
    nvjpegJpegState_t state; /* NULL if there is no such decoder */
    bool initialized;
};

static void start_decoder(jpeg_decoder *jpeg)
{
    void *library = dlopen(LIBRARY_NAME(NVJPEG_VER_MAJOR), RTLD_NOW);
    if (!library || !find_call(library, "nvjpegCreateEx", &jpeg->create) ||
        !find_call(library, "nvjpegDestroy", &jpeg->destroy) ||
        !find_call(library, "nvjpegJpegStateCreate", &jpeg->create_state) ||
        !find_call(library, "nvjpegJpegStateDestroy", &jpeg->destroy_state) ||
        !find_call(library, "nvjpegDecodeBatchedInitialize", &jpeg->initialize) ||
        !find_call(library, "nvjpegDecodeBatched", &jpeg->decode))
        return;
    if (jpeg->create(NVJPEG_BACKEND_HARDWARE, nullptr, nullptr, 0, &jpeg->handle))
        jpeg->handle = nullptr;
    else if (jpeg->create_state(jpeg->handle, &jpeg->state))
        jpeg->state = nullptr;
}

bool cuda_decodes_jpeg(struct engine *engine)
{
    on_device scope(engine);
    jpeg_decoder *&jpeg = scope.cuda->jpeg;
    if (!jpeg && (jpeg = static_cast<jpeg_decoder *>(calloc(1, sizeof *jpeg))))
        start_decoder(jpeg);
    return jpeg && jpeg->state;
}

void jpeg_decoder_free(jpeg_decoder *jpeg)
{
    if (jpeg && jpeg->state)
        jpeg->destroy_state(jpeg->state);
    if (jpeg && jpeg->handle)
        jpeg->destroy(jpeg->handle);
    free(jpeg);
}

static int read_planes(cuda_engine *cuda, const nvjpegImage_t &image, const struct yuv_planes *to,
                       struct error *err)
{
    const uint8_t *planes[] = {to->y, to->u, to->v};
    for (int i = 0; i < 3; i++) {
        size_t width = divide_up(to->visible.width, i ? 1 << to->chroma_shift_x : 1);
        size_t height = divide_up(to->visible.height, i ? 1 << to->chroma_shift_y : 1);
        TRY_CUDA(cudaMemcpy2DAsync(
            const_cast<uint8_t *>(planes[i]), i ? to->chroma_pitch_bytes : to->y_pitch_bytes,
            image.channel[i], image.pitch[i], width, height, cudaMemcpyDeviceToHost, cuda->work));
        cuda->engine.readback_bytes += width * height;
    }
    return wait_for_work(cuda, err);
}

int cuda_decode_jpeg(struct engine *engine, const uint8_t *data, size_t size,
                     const struct yuv_planes *to, struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    jpeg_decoder *jpeg = cuda->jpeg;
    size_t pitch_bytes = (size_t)divide_up(to->visible.width, PLANE_UNIT) * PLANE_UNIT;
    size_t plane_bytes = pitch_bytes * divide_up(to->visible.height, PLANE_UNIT) * PLANE_UNIT;
    TRY(buffer_reserve(cuda, &cuda->scratch_dev, 3 * plane_bytes, err));
    uint8_t *planes_dev = cuda->scratch_dev.data;
    nvjpegImage_t image = {{planes_dev, planes_dev + plane_bytes, planes_dev + 2 * plane_bytes},
                           {pitch_bytes, pitch_bytes, pitch_bytes}};
    /* After any failure nvJPEG needs initializing again. */
    jpeg->initialized = (jpeg->initialized ||
                         !jpeg->initialize(jpeg->handle, jpeg->state, 1, 1, NVJPEG_OUTPUT_YUV)) &&
                        !jpeg->decode(jpeg->handle, jpeg->state, &data, &size, &image, cuda->work);
    if (!jpeg->initialized)
        return 0;
    TRY(read_planes(cuda, image, to, err));
    return 1;
}

#else

bool cuda_decodes_jpeg(struct engine *)
{
    return false;
}

void jpeg_decoder_free(jpeg_decoder *)
{
}

int cuda_decode_jpeg(struct engine *, const uint8_t *, size_t, const struct yuv_planes *,
                     struct error *)
{
    return 0;
}

#endif
