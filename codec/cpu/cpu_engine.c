#include "codec/cpu/cpu_engine.h"

#include <stdlib.h>

static void cpu_trim(struct engine *engine)
{
    struct cpu_engine *cpu = cpu_engine_of(engine);
    workers_free_scratch(cpu->workers);
    bytes_free(&cpu->tables);
    bytes_free(&cpu->bands);
}

static void cpu_close(struct engine *engine)
{
    struct cpu_engine *cpu = cpu_engine_of(engine);
    cpu_trim(engine);
    workers_free(cpu->workers);
    free(cpu);
}

static int cpu_picture_new(struct engine *engine, struct pixels *out, int width, int height,
                           struct error *err)
{
    (void)engine;
    return pixels_allocate_framed(out, width, height, true, err);
}

static void cpu_picture_free(struct engine *engine, struct pixels *picture)
{
    (void)engine;
    pixels_free_framed(picture);
}

static int cpu_read(struct engine *engine, const struct pixels *picture, const struct pixels *to,
                    struct error *err)
{
    (void)engine;
    (void)err;
    pixels_copy(to, picture, pixels_bounds(picture));
    return 0;
}

static void cpu_pin(struct engine *engine, void *memory, size_t size)
{
    (void)engine;
    (void)memory;
    (void)size;
}

static void cpu_unpin(struct engine *engine, void *memory)
{
    (void)engine;
    (void)memory;
}

static const struct engine_ops cpu_ops = {
    .close = cpu_close,
    .picture_new = cpu_picture_new,
    .picture_free = cpu_picture_free,
    .read = cpu_read,
    .pin = cpu_pin,
    .unpin = cpu_unpin,
    .draw = cpu_draw,
    .blend = cpu_blend,
    .convert_yuv = cpu_convert_yuv,
    .convert_array = cpu_convert_array,
    .coder_new = cpu_coder_new,
    .coder_free = cpu_coder_free,
    .coder_submit = cpu_coder_submit,
    .coder_submit_kept = cpu_coder_submit_kept,
    .coder_collect = cpu_coder_collect,
    .deflate_bands = cpu_deflate_bands,
    .diff = cpu_diff,
    .find = cpu_find,
    .score = cpu_score,
    .histogram = cpu_histogram,
    .segment = cpu_segment,
    .coder_pack = cpu_coder_pack,
    .trim = cpu_trim,
};

int engine_open_cpu(struct engine **out, unsigned features, int threads, struct error *err)
{
    struct cpu_engine *cpu = calloc(1, sizeof *cpu);
    if (!cpu)
        return error_no_memory(err);
    cpu->engine = (struct engine){
        .ops = &cpu_ops,
        .name = cpu_kernels_choose(&cpu->kernels, features),
        .device = "CPU",
    };
    int status = workers_new(&cpu->workers, threads, err);
    if (status < 0) {
        free(cpu);
        return status;
    }
    *out = &cpu->engine;
    return 0;
}
