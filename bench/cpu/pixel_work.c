/* Scaling against libswscale and libyuv, and the other operations against memcpy. */
#include <libswscale/swscale.h>
#include <libyuv.h>
#include <stdlib.h>
#include <string.h>

#include "bench/cpu/sections.h"
#include "bench/finding.h"
#include "bench/operations.h"
#include "lib/engine_choice.h"

#define FRAMES 24

/* The four quarters of the 4K desktop, over and over. */
static struct album album_of_frames(void)
{
    struct album desktop = album_of_desktops(1),
                 frames = album_new(FRAMES, SCENE_WIDTH, SCENE_HEIGHT);
    for (int i = 0; i < FRAMES; i++)
        copy_wrapped(frames.pictures[i], desktop.pictures, i % 2 * SCENE_WIDTH,
                     i / 2 * SCENE_HEIGHT + i / 4);
    album_free(&desktop);
    return frames;
}

struct scaling {
    struct engine *engine;
    const struct album *frames;
    struct pixels to;
    struct SwsContext *swscale;
};

static void scale_ourselves(void *context, int item)
{
    const struct scaling *scaling = context;
    struct drawing drawing = {.to = scaling->to, .from = scaling->frames->pictures[item]};
    must(scaling->engine->ops->draw(scaling->engine, &drawing, &bench_error));
}

static void scale_with_swscale(void *context, int item)
{
    const struct scaling *scaling = context;
    const uint8_t *from[4] = {scaling->frames->pictures[item].data};
    uint8_t *to[4] = {scaling->to.data};
    int from_pitch[4] = {4 * SCENE_WIDTH}, to_pitch[4] = {(int)scaling->to.pitch_bytes};
    insist(sws_scale(scaling->swscale, from, from_pitch, 0, SCENE_HEIGHT, to, to_pitch) > 0,
           "libswscale failed");
}

static void scale_with_libyuv(void *context, int item)
{
    const struct scaling *scaling = context;
    const struct pixels *to = &scaling->to;
    insist(ARGBScale(scaling->frames->pictures[item].data, 4 * SCENE_WIDTH, SCENE_WIDTH,
                     SCENE_HEIGHT, to->data, (int)to->pitch_bytes, to->width, to->height,
                     kFilterBox) == 0,
           "libyuv failed");
}

static void insist_scales_as_scalar(struct scaling scaling)
{
    struct pixels vector =
        scaled_on_cpu(scaling.frames->pictures, scaling.to.width, scaling.to.height);
    must(engine_open_cpu(&scaling.engine, CPU_SCALAR, 1, &bench_error));
    scale_ourselves(&scaling, 0);
    insist_same_pixels(&vector, &scaling.to);
    engine_close(scaling.engine);
    pixels_free(&vector);
}

static void race_scaling(struct engine *engine, struct album frames, const char *kind)
{
    static const int sizes[][2] = {{1280, 720}, {1366, 768}, {960, 540}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        int width = sizes[i][0], height = sizes[i][1];
        struct scaling scaling = {.engine = engine, .frames = &frames};
        must(pixels_allocate(&scaling.to, width, height, &bench_error));
        scaling.swscale = sws_getContext(SCENE_WIDTH, SCENE_HEIGHT, AV_PIX_FMT_BGR0, width, height,
                                         AV_PIX_FMT_BGR0, SWS_AREA, NULL, NULL, NULL);
        insist(scaling.swscale, "libswscale failed");
        insist_scales_as_scalar(scaling);
        struct contender field[] = {{scale_ourselves, &scaling, 0},
                                    {scale_with_swscale, &scaling, 0},
                                    {scale_with_libyuv, &scaling, 0}};
        race(field, COUNT_OF(field), FRAMES, 9);
        report_speed(text("%s, 1080p to %dx%d", kind, width, height), field[0].ms / FRAMES,
                     "libswscale", field[1].ms / FRAMES, 5, 0);
        report_speed("the same", field[0].ms / FRAMES, "libyuv", field[2].ms / FRAMES, 1.05, 1.3);
        sws_freeContext(scaling.swscale);
        pixels_free(&scaling.to);
    }
    album_free(&frames);
}

void bench_scaling(struct engine *engine)
{
    race_scaling(engine, album_of_frames(), "screens");
    race_scaling(engine, album_of_noise(FRAMES, SCENE_WIDTH, SCENE_HEIGHT), "noise");
}

void bench_finding(struct engine *engine)
{
    struct album programs = album_of_files("desktops/[cgt]*.png"), desktop = album_of_desktops(1),
                 screens = album_new(programs.count + 4, SCENE_WIDTH, SCENE_HEIGHT);
    for (int i = 0; i < screens.count; i++) {
        if (i < 4)
            copy_wrapped(screens.pictures[i], desktop.pictures, i % 2 * SCENE_WIDTH,
                         i / 2 * SCENE_HEIGHT);
        else
            copy_wrapped(screens.pictures[i], &programs.pictures[i - 4], 0, 0);
    }
    bench_finding_in(engine, &screens, "1080p", (struct target){AT_LEAST, 50, 150},
                     (struct target){AT_LEAST, 10, 30});
    album_free(&screens);
    album_free(&desktop);
    album_free(&programs);
}

static void copy_picture(void *context, int item)
{
    const struct workbench *bench = context;
    memcpy(bench->result.data, bench->pictures[item].data, picture_bytes(&bench->result));
}

void bench_analysis(struct engine *engine)
{
    struct album frames = album_of_frames();
    struct engine *scalar;
    struct workbench ours, reference;
    must(engine_open_cpu(&scalar, CPU_SCALAR, 1, &bench_error));
    workbench_open(&ours, engine, &frames);
    workbench_open(&reference, scalar, &frames);
    for (int operation = 0; operation < OPERATION_COUNT; operation++) {
        ours.operation = reference.operation = operation;
        insist_workbenches_agree(&ours, &reference);
        struct contender field[] = {{workbench_run, &ours, 0}, {copy_picture, &ours, 0}};
        race(field, COUNT_OF(field), FRAMES, 9);
        double ms = field[0].ms / FRAMES, memcpy_ms = field[1].ms / FRAMES;
        const char *work = text("%s at 1080p", operation_names[operation]);
        if (operation == HISTOGRAM)
            report(work, text("memcpy %.2f ms", memcpy_ms), ms, " ms",
                   (struct target){AT_MOST, 10, 0});
        else
            report(work, text("%.2f ms; memcpy %.2f ms", ms, memcpy_ms), ms / memcpy_ms, "x",
                   (struct target){AT_MOST, operation <= GRAY ? 2 : 0, 0});
    }
    workbench_close(&ours);
    workbench_close(&reference);
    engine_close(scalar);
    album_free(&frames);
}
