/* Takes the place of gpu/: a CPU engine that calls itself "cuda", and breaks for good at the
 * operation that the file $FAILING_GPU_CUE names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/engine.h"

static struct engine *device;
static struct engine_ops working, failing;

static bool is_cued(const char *operation)
{
    const char *path = getenv("FAILING_GPU_CUE");
    FILE *file = path ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    char cue[32];
    bool cued = fgets(cue, sizeof cue, file) && strcmp(cue, operation) == 0;
    fclose(file);
    return cued;
}

static bool fails(const char *operation, struct error *err)
{
    if (device->broken) {
        fprintf(stderr, "failing_gpu: %s on a broken engine\n", operation);
        abort();
    }
    device->broken = is_cued(operation);
    if (device->broken)
        error_set(err, FAULT_FAILED, "injected fault in %s", operation);
    return device->broken;
}

static int read_pixels(struct engine *engine, const struct pixels *picture, const struct pixels *to,
                       struct error *err)
{
    return fails("read", err) ? FAULT_FAILED : working.read(engine, picture, to, err);
}

static int draw(struct engine *engine, const struct drawing *drawing, struct error *err)
{
    return fails("draw", err) ? FAULT_FAILED : working.draw(engine, drawing, err);
}

static int coder_collect(struct coder *coder, struct coded_tiles *out, struct error *err)
{
    return fails("coder_collect", err) ? FAULT_FAILED : working.coder_collect(coder, out, err);
}

static int deflate_bands(struct engine *engine, const struct deflate_request *request,
                         struct deflated_band *bands, struct error *err)
{
    return fails("deflate_bands", err) ? FAULT_FAILED
                                       : working.deflate_bands(engine, request, bands, err);
}

static int diff(struct engine *engine, const struct diff_request *request, struct diff_result *out,
                struct error *err)
{
    return fails("diff", err) ? FAULT_FAILED : working.diff(engine, request, out, err);
}

static int histogram(struct engine *engine, const struct pixels *picture,
                     struct segment_limits limits, struct histogram *out, struct error *err)
{
    return fails("histogram", err) ? FAULT_FAILED
                                   : working.histogram(engine, picture, limits, out, err);
}

int engine_open_cuda(struct engine **out, int gpu, struct error *err)
{
    (void)gpu;
    if (is_cued("open"))
        return error_set(err, FAULT_FAILED, "injected fault in open");
    int status = engine_open_cpu(out, CPU_BEST, 1, err);
    if (status < 0)
        return status;
    device = *out;
    failing = working = *device->ops;
    failing.read = read_pixels;
    failing.draw = draw;
    failing.coder_collect = coder_collect;
    failing.deflate_bands = deflate_bands;
    failing.diff = diff;
    failing.histogram = histogram;
    device->ops = &failing;
    device->name = "cuda";
    return 0;
}
