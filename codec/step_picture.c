#include "codec/step_picture.h"

#include "codec/decode/body.h"

static bool read_ints(struct byte_reader *payload, int *const *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t value;
        if (reader_varint(payload, &value) != VARINT_READ || value > PICTURE_MAX_SIDE)
            return false;
        *fields[i] = (int)value;
    }
    return true;
}

static bool read_rect(struct byte_reader *payload, struct rect *out)
{
    int *const fields[] = {&out->x, &out->y, &out->width, &out->height};
    return read_ints(payload, fields, COUNT_OF(fields));
}

static struct rect place_of_copy(const struct step_picture *picture)
{
    return (struct rect){picture->left, picture->top, picture->copy.width, picture->copy.height};
}

/* Leaves `payload` at the body of the patch. */
static bool read_head(struct byte_reader *payload, const struct pixels *stream,
                      struct step_picture *out)
{
    int gray;
    int *const fields[] = {
        &gray,      &out->width, &out->height, &out->canvas_width, &out->canvas_height,
        &out->left, &out->top};
    if (reader_varint(payload, &out->number) != VARINT_READ ||
        !read_ints(payload, fields, COUNT_OF(fields)) || !read_rect(payload, &out->copy))
        return false;
    if (reader_left(payload) > 0 && (!read_rect(payload, &out->patch) || rect_is_empty(out->patch)))
        return false;
    out->gray = gray;
    struct error err;
    struct rect canvas = {0, 0, out->canvas_width, out->canvas_height};
    return out->number > 0 && pixels_check_size(out->width, out->height, &err) == 0 &&
           pixels_check_size(canvas.width, canvas.height, &err) == 0 &&
           rect_contains(pixels_bounds(stream), out->copy) &&
           rect_contains(canvas, place_of_copy(out)) && rect_contains(canvas, out->patch);
}

int step_picture_read(struct step_picture *out, const uint8_t *payload, size_t size,
                      const struct pixels *stream, struct error *err)
{
    *out = (struct step_picture){0};
    struct byte_reader rest = {payload, payload + size};
    if (!read_head(&rest, stream, out))
        return error_set(err, FAULT_CORRUPT, "a step picture's sizes are missing, or do not fit");
    out->body = rest.at;
    out->body_bytes = reader_left(&rest);
    return 0;
}

static int apply_patch(const struct pixels *area, struct byte_reader payload, struct error *err)
{
    struct body body;
    struct pixels old = {0};
    struct tile_set painted = {0};
    int status = body_read(payload, &body, err);
    if (status == 0)
        status = pixels_allocate(&old, area->width, area->height, err);
    if (status == 0)
        status = tile_set_resize(&painted, area->width, area->height, err);
    if (status == 0) {
        pixels_copy(&old, area, pixels_bounds(area));
        status = body_paint(body, area, &old, &painted, err);
    }
    tile_set_free(&painted);
    pixels_free(&old);
    return status;
}

static int paint_canvas(const struct step_picture *picture, const struct pixels *stream,
                        struct pixels *canvas, struct error *err)
{
    int status = pixels_allocate(canvas, picture->canvas_width, picture->canvas_height, err);
    if (status < 0)
        return status;
    if (!rect_is_empty(picture->copy)) {
        struct pixels from = pixels_crop(stream, picture->copy);
        struct pixels to = pixels_crop(canvas, place_of_copy(picture));
        pixels_copy(&to, &from, pixels_bounds(&from));
    }
    if (rect_is_empty(picture->patch))
        return 0;
    struct pixels area = pixels_crop(canvas, picture->patch);
    return apply_patch(
        &area, (struct byte_reader){picture->body, picture->body + picture->body_bytes}, err);
}

static int scale(const struct step_picture *picture, const struct pixels *canvas,
                 struct engine *engine, struct pixels *out, struct error *err)
{
    struct drawing drawing = {.from = *canvas, .gray = picture->gray};
    int status =
        engine->ops->picture_new(engine, &drawing.to, picture->width, picture->height, err);
    if (status == 0)
        status = engine->ops->draw(engine, &drawing, err);
    if (status == 0)
        status = pixels_allocate(out, picture->width, picture->height, err);
    if (status == 0)
        status = engine->ops->read(engine, &drawing.to, out, err);
    engine->ops->picture_free(engine, &drawing.to);
    return status;
}

int step_picture_draw(const struct step_picture *picture, const struct pixels *stream,
                      struct engine *engine, struct pixels *out, struct error *err)
{
    *out = (struct pixels){0};
    struct pixels canvas = {0};
    int status = paint_canvas(picture, stream, &canvas, err);
    if (status == 0)
        status = scale(picture, &canvas, engine, out, err);
    if (status < 0)
        pixels_free(out);
    pixels_free(&canvas);
    return status;
}
