#include "bench/operations.h"

#include <stdlib.h>
#include <string.h>

#include "bench/coding.h"
#include "lib/analysis.h"

const char *const operation_names[OPERATION_COUNT] = {"subtraction", "gray", "histogram",
                                                      "segmentation", "YUV 4:2:0 to RGB"};

static void upload(struct workbench *bench, int item)
{
    struct drawing copy = {.to = bench->pictures[item], .from = bench->album->pictures[item]};
    must(bench->engine->ops->draw(bench->engine, &copy, &bench_error));
}

void workbench_open(struct workbench *bench, struct engine *engine, const struct album *album)
{
    int width = album->pictures->width, height = album->pictures->height;
    *bench = (struct workbench){.engine = engine, .album = album};
    bench->pictures = allocate((size_t)album->count * sizeof *bench->pictures);
    for (int i = 0; i < album->count; i++) {
        must(engine->ops->picture_new(engine, &bench->pictures[i], width, height, &bench_error));
        upload(bench, i);
    }
    must(engine->ops->picture_new(engine, &bench->result, width, height, &bench_error));
    must(pixels_allocate(&bench->result_host, width, height, &bench_error));
    engine->ops->pin(engine, bench->result_host.data,
                     (size_t)(bench->result_host.pitch_bytes * height));
}

void workbench_close(struct workbench *bench)
{
    struct engine *engine = bench->engine;
    for (int i = 0; i < bench->album->count; i++)
        engine->ops->picture_free(engine, &bench->pictures[i]);
    engine->ops->picture_free(engine, &bench->result);
    engine->ops->unpin(engine, bench->result_host.data);
    pixels_free(&bench->result_host);
    free(bench->pictures);
}

static struct yuv_planes planes_in(const struct pixels *picture)
{
    return (struct yuv_planes){.y = picture->data,
                               .u = picture->data + picture->width,
                               .v = picture->data + 2 * picture->width,
                               .y_pitch_bytes = picture->pitch_bytes,
                               .chroma_pitch_bytes = picture->pitch_bytes,
                               .chroma_shift_x = 1,
                               .chroma_shift_y = 1,
                               .visible = pixels_bounds(picture),
                               .on_device = picture->on_device};
}

static int operate(struct workbench *bench, int item)
{
    static const struct segment_limits limits = {DEFAULT_DARK_BELOW, DEFAULT_NEUTRAL_BELOW};
    struct engine *engine = bench->engine;
    const struct pixels *picture = &bench->pictures[item];
    struct diff_request diff = {
        *picture, bench->pictures[(item + bench->album->count / 2) % bench->album->count], 0,
        DIFF_SUBTRACT, &bench->result};
    struct diff_result difference;
    struct drawing gray = {.to = bench->result, .from = *picture, .gray = true};
    struct yuv_planes planes =
        planes_in(bench->transfers ? &bench->album->pictures[item] : picture);
    switch (bench->operation) {
    case SUBTRACT:
        return engine->ops->diff(engine, &diff, &difference, &bench_error);
    case GRAY:
        return engine->ops->draw(engine, &gray, &bench_error);
    case HISTOGRAM:
        return engine->ops->histogram(engine, picture, limits, &bench->histogram, &bench_error);
    case SEGMENT:
        return engine->ops->segment(engine, picture, limits, &bench->result, &bench_error);
    default:
        return engine->ops->convert_yuv(engine, &bench->result, &planes, &bench_error);
    }
}

static void read_result(struct workbench *bench)
{
    must(
        bench->engine->ops->read(bench->engine, &bench->result, &bench->result_host, &bench_error));
}

void workbench_run(void *context, int item)
{
    struct workbench *bench = context;
    if (bench->transfers && bench->operation != FROM_YUV)
        upload(bench, item);
    must(operate(bench, item));
    if (bench->transfers && bench->operation != HISTOGRAM)
        read_result(bench);
}

void insist_workbenches_agree(struct workbench *a, struct workbench *b)
{
    workbench_run(a, 0);
    workbench_run(b, 0);
    if (a->operation == HISTOGRAM) {
        insist(memcmp(&a->histogram, &b->histogram, sizeof a->histogram) == 0, "histograms differ");
        return;
    }
    read_result(a);
    read_result(b);
    insist_same_pixels(&a->result_host, &b->result_host);
}
