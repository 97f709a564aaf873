/* The PNG encoder of tilecast.h. The pictures of a batch are stacked in one engine picture, so that
 * one pass codes them all. */
#include <assert.h>
#include <stdlib.h>

#include "codec/png_writer.h"
#include "codec/rules/array.h"
#include "codec/rules/deflate.h"
#include "lib/array_input.h"
#include "lib/public_error.h"
#include "lib/view_shape.h"

/* Enough to fill a GPU. It bounds the memory that a batch needs. */
#define PASS_PIXELS (1 << 23)

/* A picture grows to serve every size that it meets, up to this many times the area in use. */
#define MOST_WASTE 4

enum picture_use {
    PICTURE_STACK,
    PICTURE_UNSCALED,
    PICTURE_COLOURS, /* these two are scaled apart */
    PICTURE_ALPHA,
    PICTURE_COUNT,
};

struct tilecast_png_encoder {
    struct array_engines engines;
    struct engine *engine; /* that the pictures are on */
    struct pixels pictures[PICTURE_COUNT];
    struct bytes lent[PNG_MAX_BANDS];
    struct tilecast_bytes files[PNG_MAX_BANDS];
};

int tilecast_png_encoder_new(struct tilecast_png_encoder **out, int threads,
                             struct tilecast_error *error)
{
    struct error err;
    *out = NULL;
    int status = 0;
    if (threads < 0)
        status = error_set(&err, FAULT_INVALID, "threads is %d, expected 0 or more", threads);
    else if (!(*out = calloc(1, sizeof **out)))
        status = error_no_memory(&err);
    else
        (*out)->engines.threads = threads;
    return public_status(status, &err, error);
}

static void free_pictures(struct tilecast_png_encoder *encoder)
{
    for (int use = 0; encoder->engine && use < PICTURE_COUNT; use++)
        encoder->engine->ops->picture_free(encoder->engine, &encoder->pictures[use]);
}

void tilecast_png_encoder_free(struct tilecast_png_encoder *encoder)
{
    if (encoder) {
        free_pictures(encoder);
        array_engines_close(&encoder->engines);
    }
    free(encoder);
}

/* Allocating on a GPU waits for all its work, so a picture is kept, and a part of it is used. */
static int reserve(struct tilecast_png_encoder *encoder, enum picture_use use, int width,
                   int height, struct pixels *out, struct error *err)
{
    struct engine *engine = encoder->engine;
    struct pixels *kept = &encoder->pictures[use];
    struct rect part = {0, 0, width, height}, whole = rect_union(part, pixels_bounds(kept));
    int status = 0;
    if (!rect_equal(whole, pixels_bounds(kept))) {
        int64_t area = (int64_t)whole.width * whole.height;
        if (area > (int64_t)MOST_WASTE * width * height || area > PICTURE_MAX_PIXELS)
            whole = part;
        engine->ops->picture_free(engine, kept);
        status = engine->ops->picture_new(engine, kept, whole.width, whole.height, err);
    }
    if (status == 0)
        *out = pixels_crop(kept, part);
    else /* the colours and the alpha must keep the same pitch */
        free_pictures(encoder);
    return status;
}

static int scale_colours(struct tilecast_png_encoder *encoder, const struct array_input *input,
                         const struct pixels *to, struct error *err)
{
    struct drawing drawing = {.to = *to};
    int status = reserve(encoder, PICTURE_UNSCALED, input->array.width, input->array.height,
                         &drawing.from, err);
    if (status == 0)
        status = array_input_read(input, &drawing.from,
                                  input->array.alpha ? ALPHA_PREMULTIPLY : ALPHA_COPY, err);
    return status < 0 ? status : encoder->engine->ops->draw(encoder->engine, &drawing, err);
}

/* Drawing drops the fourth byte, so alpha is scaled as a gray picture. The colours are weighted by
 * it, or those of transparent pixels would show at the edges. */
static int scale_with_alpha(struct tilecast_png_encoder *encoder, const struct array_input *input,
                            const struct pixels *to, struct error *err)
{
    struct array_input gray = *input;
    gray.array.red = gray.array.green = gray.array.blue = input->array.alpha;
    gray.array.alpha = NULL;
    struct pixels colours, alpha;
    int status = reserve(encoder, PICTURE_COLOURS, to->width, to->height, &colours, err);
    if (status == 0)
        status = reserve(encoder, PICTURE_ALPHA, to->width, to->height, &alpha, err);
    if (status == 0)
        status = scale_colours(encoder, input, &colours, err);
    if (status == 0)
        status = scale_colours(encoder, &gray, &alpha, err);
    if (status != 0)
        return status;
    assert(colours.pitch_bytes == alpha.pitch_bytes);
    struct array joined = {
        colours.data + 2,   colours.data + 1,         colours.data,
        alpha.data,         .column_stride_bytes = 4, .row_stride_bytes = colours.pitch_bytes,
        .width = to->width, .height = to->height};
    return encoder->engine->ops->convert_array(encoder->engine, to, &joined, ALPHA_UNPREMULTIPLY,
                                               err);
}

static int fill_stack(struct tilecast_png_encoder *encoder, struct array_input input,
                      const struct pixels *stack, int height, struct error *err)
{
    if (stack->width == input.array.width && height == input.array.height)
        return array_input_read(&input, stack, ALPHA_COPY, err);
    int status = 0;
    for (int top = 0; top < stack->height && status == 0; top += height) {
        struct pixels to = pixels_crop(stack, (struct rect){0, top, stack->width, height});
        status = (input.array.alpha ? scale_with_alpha : scale_colours)(encoder, &input, &to, err);
        input.array = array_moved(&input.array, input.array.picture_stride_bytes);
    }
    return status;
}

static int resolve_size(const struct tilecast_size *size, const struct array *array,
                        struct view_geometry *out, struct error *err)
{
    struct view_shape shape = {0};
    if (size && (size->width < 0 || size->height < 0)) {
        error_describe(err, "the width and the height must not be negative");
        return FAULT_INVALID;
    }
    if (size)
        shape = (struct view_shape){
            .box_width = size->width, .box_height = size->height, .exact = size->exact};
    return view_shape_resolve(&shape, (struct rect){0, 0, array->width, array->height}, out, err);
}

static int count_in_pass(int count, const struct view_geometry *size)
{
    int most =
        min_int(PICTURE_MAX_SIDE / size->height, PNG_MAX_BANDS / png_band_count(size->height));
    return clamp_int(PASS_PIXELS / (size->width * size->height), 1, min_int(most, count));
}

static int encode(struct tilecast_png_encoder *encoder, const struct tilecast_array *array,
                  const struct tilecast_size *size, struct error *err)
{
    struct array_input input;
    struct view_geometry geometry;
    int status = array_input_open(&input, &encoder->engines, array, err);
    if (status == 0)
        status = resolve_size(size, &input.array, &geometry, err);
    if (status != 0)
        return status;
    if (encoder->engine != input.engine)
        free_pictures(encoder);
    encoder->engine = input.engine;

    int count = count_in_pass(input.count, &geometry);
    struct pixels stack;
    status = reserve(encoder, PICTURE_STACK, geometry.width, count * geometry.height, &stack, err);
    if (status == 0)
        status = fill_stack(encoder, input, &stack, geometry.height, err);
    if (status != 0)
        return status;
    struct pixels first = pixels_crop(&stack, (struct rect){0, 0, geometry.width, geometry.height});
    enum png_colours colours = array->channels == 1   ? PNG_COLOURS_GRAY
                               : array->channels == 3 ? PNG_COLOURS_RGB
                                                      : PNG_COLOURS_RGBA;
    status = png_lend(encoder->engine, &first, count, colours, encoder->lent, err);
    for (int i = 0; i < count && status == 0; i++)
        encoder->files[i] = (struct tilecast_bytes){encoder->lent[i].data, encoder->lent[i].size};
    return status < 0 ? status : count;
}

int tilecast_png_encode(struct tilecast_png_encoder *encoder, const struct tilecast_array *array,
                        const struct tilecast_size *size, const struct tilecast_bytes **files,
                        struct tilecast_error *error)
{
    struct error err;
    *files = encoder->files;
    return public_status(encode(encoder, array, size, &err), &err, error);
}
