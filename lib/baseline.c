#include "lib/baseline.h"

#include <string.h>

#include "codec/needle.h"
#include "codec/png_writer.h"

void baseline_release(struct baseline *baseline, struct engine *engine)
{
    engine->ops->picture_free(engine, &baseline->picture);
    engine->ops->picture_free(engine, &baseline->holes);
    engine->ops->picture_free(engine, &baseline->forgiven);
}

/* Gives a baseline's pixels the alpha of a needle. Returns whether any is opaque. */
static bool mask_ignored(const struct pixels *pixels, const struct ignored *ignored)
{
    for (int y = 0; y < pixels->height; y++) {
        uint32_t *row = pixels_row(pixels, y);
        for (int x = 0; x < pixels->width; x++)
            row[x] = ignored->transparent && row[x] >> 24 == 0 ? 0 : row[x] | 0xff000000;
    }
    for (int i = 0; i < ignored->count; i++) {
        struct rect part = rect_intersect(ignored->rects[i], pixels_bounds(pixels));
        for (int y = part.y; part.width > 0 && y < part.y + part.height; y++)
            memset(pixels_row(pixels, y) + part.x, 0, (size_t)part.width * 4);
    }
    for (int y = 0; y < pixels->height; y++) {
        for (int x = 0; x < pixels->width; x++) {
            if (pixels_row(pixels, y)[x])
                return true;
        }
    }
    return false;
}

int baseline_make_needle(struct needle **out, const struct pixels *file,
                         const struct diff_options *options, struct error *err)
{
    *out = NULL;
    if (!diff_is_scored(options))
        return 0;
    struct pixels masked;
    int status = pixels_allocate(&masked, file->width, file->height, err);
    if (status < 0)
        return status;
    masked.order = file->order;
    pixels_copy(&masked, file, pixels_bounds(file));
    if (mask_ignored(&masked, options->ignored))
        status = needle_new(out, &masked, err);
    pixels_free(&masked);
    return status;
}

int baseline_resize(struct baseline *baseline, struct engine *engine, int width, int height,
                    struct error *err)
{
    if (baseline->picture.width == width && baseline->picture.height == height)
        return 0;
    baseline_release(baseline, engine);
    return engine->ops->picture_new(engine, &baseline->picture, width, height, err);
}

/* Engine pictures have no alpha, so it travels as a picture of its own. */
static int find_holes(struct baseline *baseline, struct engine *engine, const struct pixels *from,
                      struct error *err)
{
    struct pixels holes;
    int status = pixels_allocate(&holes, from->width, from->height, err);
    if (status < 0)
        return status;
    for (int y = 0; y < from->height; y++) {
        const uint32_t *row = pixels_row(from, y);
        uint32_t *marks = pixels_row(&holes, y);
        for (int x = 0; x < from->width; x++)
            marks[x] = row[x] >> 24 == 0;
    }
    status = engine->ops->picture_new(engine, &baseline->holes, from->width, from->height, err);
    if (status == 0)
        status =
            engine->ops->draw(engine, &(struct drawing){.to = baseline->holes, .from = holes}, err);
    pixels_free(&holes);
    return status;
}

int baseline_set(struct baseline *baseline, struct engine *engine, const struct pixels *from,
                 bool transparent, struct error *err)
{
    engine->ops->picture_free(engine, &baseline->holes);
    int status = baseline_resize(baseline, engine, from->width, from->height, err);
    if (status == 0)
        status = engine->ops->draw(engine,
                                   &(struct drawing){.to = baseline->picture, .from = *from}, err);
    return status == 0 && transparent ? find_holes(baseline, engine, from, err) : status;
}

int baseline_excuse(struct baseline *baseline, struct engine *engine, const struct pixels *picture,
                    const struct ignored *ignored, struct error *err)
{
    int status = 0;
    for (int i = 0; i < ignored->count && status == 0; i++) {
        struct rect part = rect_intersect(ignored->rects[i], pixels_bounds(picture));
        if (rect_is_empty(part))
            continue;
        struct drawing copy = {.to = pixels_crop(&baseline->picture, part),
                               .from = pixels_crop(picture, part)};
        status = engine->ops->draw(engine, &copy, err);
    }
    return status;
}

static int score(struct baseline *baseline, struct engine *engine, const struct pixels *picture,
                 const struct diff_options *options, struct error *err)
{
    int loss = LOSS_ALL;
    int status = baseline->forgiven.data
                     ? 0
                     : engine->ops->picture_new(engine, &baseline->forgiven, picture->width,
                                                picture->height, err);
    struct score_request request = {*picture, options->needle, needle_max_loss(options->min_score),
                                    baseline->forgiven};
    if (status == 0)
        status = engine->ops->score(engine, &request, &loss, err);
    baseline->score = score_of_loss(loss);
    return status;
}

int baseline_compare(struct baseline *baseline, struct engine *engine, const struct pixels *picture,
                     const struct diff_options *options, struct diff_result *out, struct bytes *png,
                     struct error *err)
{
    if (!pixels_same_size(picture, &baseline->picture))
        return error_set(err, FAULT_INVALID, "the baseline is %dx%d, but the picture is %dx%d",
                         baseline->picture.width, baseline->picture.height, picture->width,
                         picture->height);
    struct diff_request request = {.picture = *picture,
                                   .baseline = baseline->picture,
                                   .threshold = options->threshold,
                                   .mode = options->mode,
                                   .to = png ? &baseline->picture : NULL,
                                   .skipped = baseline->holes.data ? &baseline->holes : NULL};
    int status = baseline_excuse(baseline, engine, picture, options->ignored, err);
    if (status == 0 && options->needle) {
        status = score(baseline, engine, picture, options, err);
        request.skipped = &baseline->forgiven; /* which includes the holes */
    }
    if (status == 0)
        status = engine->ops->diff(engine, &request, out, err);
    if (status == 0 && png)
        status = png_write_once(engine, &baseline->picture, PNG_COLOURS_RGB, png, err);
    return status;
}
