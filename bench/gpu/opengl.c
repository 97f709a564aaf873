/* The OpenGL example's scene, coded on the GPU, against glReadPixels through two alternating pixel
 * buffers. Every way draws the scene too, and ends with a frame in host memory. */
#include "bench/gpu/sections.h"
#include "examples/opengl_handover.h"

#define FRAMES 60

struct way {
    int width, height;
    long frame;
    struct tilecast_encoder *encoder; /* NULL to read back and no more */
    struct handover handover;
    GLuint buffers[2];
};

/* Collect the result before drawing again. OpenGL and CUDA take turns on the GPU, and with both
 * kept waiting each sits out the other's time slice of about 2 ms. */
static void submit_framebuffer(struct way *way)
{
    struct tilecast_picture picture = {.data = way->handover.pixels_dev,
                                       .width = way->width,
                                       .height = way->height,
                                       .format = TILECAST_RGBA,
                                       .bottom_up = true,
                                       .on_device = true};
    handover_begin(&way->handover);
    must_library(tilecast_encoder_submit(way->encoder, &picture, &library_error));
    handover_end(&way->handover);
}

static void by_interop(void *context, int item)
{
    (void)item;
    struct way *way = context;
    scene_draw(way->frame++);
    submit_framebuffer(way);
    collect(way->encoder);
}

static void drawing_alone(void *context, int item)
{
    (void)context;
    scene_draw(item);
    if (item == FRAMES - 1)
        glFinish();
}

static void start_readback(const struct way *way, GLuint buffer)
{
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
    glReadPixels(0, 0, way->width, way->height, GL_BGRA, GL_UNSIGNED_BYTE, NULL);
}

static uint8_t *map_readback(GLuint buffer)
{
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
    uint8_t *pixels = glMapBuffer(GL_PIXEL_PACK_BUFFER, GL_READ_ONLY);
    insist(pixels, "glMapBuffer failed");
    return pixels;
}

static void by_readback(void *context, int item)
{
    (void)item;
    struct way *way = context;
    scene_draw(way->frame);
    start_readback(way, way->buffers[way->frame++ % 2]);
    struct tilecast_picture picture = {.data = map_readback(way->buffers[way->frame % 2]),
                                       .width = way->width,
                                       .height = way->height,
                                       .bottom_up = true};
    if (way->encoder) {
        must_library(tilecast_encoder_submit(way->encoder, &picture, &library_error));
        collect(way->encoder);
    }
    glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
}

static void insist_same_as_readback(struct way *way)
{
    struct decoder *decoder = open_decoder(false);
    for (long frame = 0; frame < 10; frame++) {
        scene_draw(frame);
        submit_framebuffer(way);
        start_readback(way, way->buffers[0]);
        struct pixels stored = {.data = map_readback(way->buffers[0]),
                                .pitch_bytes = (ptrdiff_t)4 * way->width,
                                .width = way->width,
                                .height = way->height};
        struct pixels expected = pixels_flipped(&stored);
        struct tilecast_bytes bytes = collect(way->encoder);
        insist_decodes_to(decoder, bytes.data, bytes.size, &expected);
        glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
    }
    decoder_free(decoder);
}

static void race_ways(int width, int height)
{
    insist(scene_open(width, height), "EGL gives no OpenGL context on GPU 0");
    struct way raw = {.width = width, .height = height};
    glGenBuffers(2, raw.buffers);
    for (int i = 0; i < 2; i++) {
        glBindBuffer(GL_PIXEL_PACK_BUFFER, raw.buffers[i]);
        glBufferData(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)4 * width * height, NULL, GL_STREAM_READ);
    }
    struct way ours = raw, coded = raw;
    struct tilecast_settings settings = {.width = width, .height = height, .threads = 1};
    ours.encoder = open_encoder(settings);
    ours.handover = handover_open(width, height);
    settings.engine = TILECAST_ENGINE_CPU;
    coded.encoder = open_encoder(settings);
    insist_same_as_readback(&ours);

    struct contender field[] = {{by_interop, &ours, 0},
                                {by_readback, &coded, 0},
                                {by_readback, &raw, 0},
                                {drawing_alone, NULL, 0}};
    race(field, COUNT_OF(field), FRAMES, 5);
    report_speed(text("a frame of %dx%d", width, height), field[0].ms / FRAMES,
                 "readback, then our coder on one core", field[1].ms / FRAMES, 5, 0);
    report_speed("the same", field[0].ms / FRAMES, "readback alone", field[2].ms / FRAMES, 0, 1);
    report("of which drawing the scene", "", field[3].ms / FRAMES, " ms", NO_TARGET);
    handover_close(&ours.handover);
    tilecast_encoder_free(ours.encoder);
    tilecast_encoder_free(coded.encoder);
    scene_close();
}

void bench_opengl(void)
{
    race_ways(1920, 1080);
    race_ways(3840, 2160);
}
