/* Usage: bench-nvjpeg CORPUS
 * From a JPEG in host memory to RGB on the GPU: both ways that mjpeg: has, and one it passes over.
 */
#include <nvjpeg.h>
#include <stdlib.h>

#include "bench/gpu/sections.h"
#include "capture/video/jpeg.h"
#include "codec/files/picture_files.h"
#include "lib/engine_choice.h"

#define FRAMES 8

struct clip {
    struct engine *engine;
    struct bytes files[FRAMES];
    struct frame_pair frames;
    struct pixels picture;
    nvjpegImage_t planes_dev;
};

struct backend {
    struct clip *clip;
    nvjpegHandle_t handle;
    nvjpegJpegState_t state;
};

static void convert(struct clip *clip, const struct yuv_planes *planes)
{
    must(clip->engine->ops->convert_yuv(clip->engine, &clip->picture, planes, &bench_error));
    must_cuda(cudaDeviceSynchronize());
}

static bool decode_as_source(struct clip *clip, int item, const struct engine_ops *ops)
{
    const struct engine_ops *own = clip->engine->ops;
    struct jpeg_frame frame;
    clip->engine->ops = ops;
    must(jpeg_frame_decode(clip->files[item].data, clip->files[item].size, &clip->frames, &frame,
                           &bench_error));
    clip->engine->ops = own;
    convert(clip, &frame.yuv);
    return frame.by_gpu;
}

static void with_libjpeg(void *context, int item)
{
    struct clip *clip = context;
    struct engine_ops without_decoder = *clip->engine->ops;
    without_decoder.decodes_jpeg = NULL;
    decode_as_source(clip, item, &without_decoder);
}

static void with_hardware(void *context, int item)
{
    struct clip *clip = context;
    insist(decode_as_source(clip, item, clip->engine->ops), "the GPU refused a JPEG");
}

static void with_nvjpeg(void *context, int item)
{
    const struct backend *backend = context;
    struct clip *clip = backend->clip;
    nvjpegImage_t *to = &clip->planes_dev;
    const unsigned char *data = clip->files[item].data;
    insist(nvjpegDecodeBatched(backend->handle, backend->state, &data, &clip->files[item].size, to,
                               NULL) == NVJPEG_STATUS_SUCCESS,
           "nvJPEG failed");
    must_cuda(cudaDeviceSynchronize());
    convert(clip, &(struct yuv_planes){to->channel[0], to->channel[1], to->channel[2],
                                       (ptrdiff_t)to->pitch[0], (ptrdiff_t)to->pitch[1], 1, 1, true,
                                       pixels_bounds(&clip->picture), true});
}

static void race_libjpeg(struct clip *clip, struct contender rival, const char *work)
{
    struct contender field[] = {{with_libjpeg, clip, 0}, rival};
    race(field, COUNT_OF(field), FRAMES, 3);

    struct diff_request request = {.picture = clip->picture};
    struct diff_result difference;
    const struct engine_ops *ops = clip->engine->ops;
    must(ops->picture_new(clip->engine, &request.baseline, clip->picture.width,
                          clip->picture.height, &bench_error));
    must(ops->draw(clip->engine, &(struct drawing){.to = request.baseline, .from = clip->picture},
                   &bench_error));
    with_libjpeg(clip, FRAMES - 1);
    must(ops->diff(clip->engine, &request, &difference, &bench_error));
    ops->picture_free(clip->engine, &request.baseline);
    report_speed(text("%s; channels differ by up to %d", work, difference.max_delta),
                 field[1].ms / FRAMES, "libjpeg-turbo", field[0].ms / FRAMES, 0, 0);
}

static void race_backend(struct clip *clip, nvjpegBackend_t kind, const char *work)
{
    struct backend backend = {.clip = clip};
    insist(
        !nvjpegCreateEx(kind, NULL, NULL, 0, &backend.handle) &&
            !nvjpegJpegStateCreate(backend.handle, &backend.state) &&
            !nvjpegDecodeBatchedInitialize(backend.handle, backend.state, 1, 1, NVJPEG_OUTPUT_YUV),
        "nvJPEG failed");
    race_libjpeg(clip, (struct contender){with_nvjpeg, &backend, 0}, work);
    nvjpegJpegStateDestroy(backend.state);
    nvjpegDestroy(backend.handle);
}

static void race_clip(struct engine *engine, const char *name, const char *pattern, int width,
                      int height)
{
    struct accelerator accelerator = {&engine};
    struct clip clip = {.engine = engine, .frames = {.accelerator = &accelerator}};
    struct album sources = album_of_files(pattern), frame = album_new(1, width, height);
    for (int i = 0; i < FRAMES; i++) {
        copy_wrapped(*frame.pictures, &sources.pictures[i % sources.count], i * width / 4, 3 * i);
        must(jpeg_file_write(frame.pictures, false, JPEG_DEFAULT_QUALITY, &clip.files[i],
                             &bench_error));
    }
    must(engine->ops->picture_new(engine, &clip.picture, width, height, &bench_error));
    for (int i = 0; i < 3; i++)
        must_cuda(cudaMallocPitch((void **)&clip.planes_dev.channel[i], &clip.planes_dev.pitch[i],
                                  (size_t)width, (size_t)height));
    race_backend(&clip, NVJPEG_BACKEND_GPU_HYBRID,
                 text("%s at %dx%d, nvJPEG's hybrid", name, width, height));
    if (decode_as_source(&clip, 0, engine->ops))
        race_libjpeg(&clip, (struct contender){with_hardware, &clip, 0},
                     text("%s at %dx%d, the card's decoder", name, width, height));
    for (int i = 0; i < 3; i++)
        must_cuda(cudaFree(clip.planes_dev.channel[i]));
    for (int i = 0; i < FRAMES; i++)
        bytes_free(&clip.files[i]);
    engine->ops->picture_free(engine, &clip.picture);
    frame_pair_free(&clip.frames);
    album_free(&frame);
    album_free(&sources);
}

int main(int argc, char **argv)
{
    corpus_choose(argc, argv);
    if (!section("jpeg"))
        return 0;
    struct engine *engine;
    must(engine_open_cuda(&engine, 0, &bench_error));
    for (int scale = 1; scale <= 2; scale++) {
        race_clip(engine, "desktop", "desktop-4k.png", scale * SCENE_WIDTH, scale * SCENE_HEIGHT);
        race_clip(engine, "photos", "photos/*.png", scale * SCENE_WIDTH, scale * SCENE_HEIGHT);
    }
    engine_close(engine);
    return 0;
}
