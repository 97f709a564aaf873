#include "server/feeds/step_coder.h"

#include "codec/message.h"

/* A picture on the engine that is either a part of another, or its own. */
struct layer {
    struct pixels pixels, own;
};

/* The work on one picture: `target` is what the canvas must become, and `base` what the copy gives.
 * They are those of `area`, outside which the two are known to be equal. */
struct step_coder {
    struct engine *engine;
    struct step_picture picture;
    struct layer target, base;
    struct rect area;
};

/* Gives that part of `from`, which is black where it lies outside. */
static int copy_out(struct engine *engine, const struct pixels *from, struct rect part,
                    struct layer *out, struct error *err)
{
    struct rect inside = rect_intersect(part, pixels_bounds(from));
    int status = engine->ops->picture_new(engine, &out->own, part.width, part.height, err);
    out->pixels = out->own;
    if (status < 0 || rect_is_empty(inside))
        return status;
    struct drawing copy = {pixels_crop(&out->own, rect_moved(inside, -part.x, -part.y)),
                           pixels_crop(from, inside)};
    return engine->ops->draw(engine, &copy, err);
}

/* The same, with no copy if it can. */
static int cut_out(struct engine *engine, const struct pixels *from, struct rect part,
                   struct layer *out, struct error *err)
{
    if (!rect_contains(pixels_bounds(from), part))
        return copy_out(engine, from, part, out, err);
    out->pixels = pixels_crop(from, part);
    return 0;
}

/* Does here what a decoder would do last. */
static int scale_target(struct step_coder *coder, struct error *err)
{
    struct engine *engine = coder->engine;
    struct step_picture *picture = &coder->picture;
    struct drawing drawing = {.from = coder->target.pixels, .gray = picture->gray};
    int status =
        engine->ops->picture_new(engine, &drawing.to, picture->width, picture->height, err);
    if (status == 0)
        status = engine->ops->draw(engine, &drawing, err);
    engine->ops->picture_free(engine, &coder->target.own);
    coder->target = (struct layer){drawing.to, drawing.to};
    picture->gray = false;
    return status;
}

static bool is_unscaled_colour(const struct view *view)
{
    const struct view_geometry *geometry = &view->geometry;
    return geometry->width == geometry->source.width &&
           geometry->height == geometry->source.height && !view->shape.gray;
}

/* A stream with the screen's own pixels can give any view of them. Another can give only a view
 * like its own. */
static int choose_layers(struct step_coder *coder, const struct step_view *view,
                         const struct shared_view *stream, struct error *err)
{
    struct step_picture *picture = &coder->picture;
    const struct shared_surface *shared = view->shared;
    int status = cut_out(coder->engine, &shared->surface.picture, view->geometry.source,
                         &coder->target, err);
    bool has_screen = stream && is_unscaled_colour(&stream->view);
    if (status == 0 && !has_screen)
        status = scale_target(coder, err);
    if (status < 0)
        return status;

    struct rect part = pixels_bounds(&coder->target.pixels);
    struct pixels from = {0};
    if (has_screen || (stream && pixels_same_size(&stream->view.picture, &coder->target.pixels)))
        from = stream->view.picture;
    if (has_screen) {
        struct rect shown = shared_view_source(stream);
        part =
            rect_moved(view->geometry.source, shared->place.x - shown.x, shared->place.y - shown.y);
    }
    picture->canvas_width = part.width;
    picture->canvas_height = part.height;
    struct rect copy = rect_intersect(part, pixels_bounds(&from));
    if (!rect_is_empty(copy)) {
        picture->copy = copy;
        picture->left = copy.x - part.x;
        picture->top = copy.y - part.y;
    }
    coder->area = (struct rect){0, 0, part.width, part.height};
    /* A stream of the view's own surface differs from it only by the pointer. */
    if (has_screen && stream->shared == shared && rect_equal(copy, part)) {
        struct rect source = view->geometry.source;
        struct rect hidden = rect_intersect(view_cursor_place(&stream->view), source);
        coder->area = rect_moved(hidden, -source.x, -source.y);
        if (rect_is_empty(hidden))
            return 0;
        status = copy_out(coder->engine, &shared->surface.picture, hidden, &coder->target, err);
    }
    if (status == 0 && stream)
        status = view_draw_cursor(&stream->view, err);
    return status < 0 ? status
                      : cut_out(coder->engine, &from, rect_moved(coder->area, part.x, part.y),
                                &coder->base, err);
}

/* Puts the message with the coder's next result in `best`, unless that has a shorter one. */
static int keep_shorter(const struct step_coder *coder, struct coder *tiles_coder,
                        struct bytes *best, struct error *err)
{
    struct coded_tiles tiles;
    struct bytes message = {0};
    int status = coder->engine->ops->coder_collect(tiles_coder, &tiles, err);
    if (status == 0)
        status = message_step_picture(&message, &coder->picture, &tiles, err);
    if (status == 0 && (!best->size || message.size < best->size)) {
        bytes_free(best);
        *best = message;
    } else {
        bytes_free(&message);
    }
    return status;
}

/* What a pointer hides is mostly flat, and then shorter by itself than as a change. */
static int code_patch(const struct step_coder *coder, struct bytes *out, struct error *err)
{
    const struct engine_ops *ops = coder->engine->ops;
    struct rect patch = rect_moved(coder->picture.patch, -coder->area.x, -coder->area.y);
    struct coder_input base = {pixels_crop(&coder->base.pixels, patch), .key = true};
    struct coder_input target = {pixels_crop(&coder->target.pixels, patch)};
    struct coder *tiles_coder = NULL;
    int status = ops->coder_new(coder->engine, &tiles_coder, patch.width, patch.height, 1, err);
    if (status == 0)
        status = ops->coder_submit(tiles_coder, &base, err);
    if (status == 0)
        status = ops->coder_collect(tiles_coder, &(struct coded_tiles){0}, err);
    if (status == 0)
        status = ops->coder_submit(tiles_coder, &target, err);
    if (status == 0)
        status = keep_shorter(coder, tiles_coder, out, err);
    if (status == 0)
        status = ops->coder_submit_kept(tiles_coder, NULL, err);
    if (status == 0)
        status = keep_shorter(coder, tiles_coder, out, err);
    ops->coder_free(tiles_coder);
    return status;
}

int step_coder_write(struct bytes *out, int64_t number, const struct step_view *view,
                     const struct shared_view *stream, struct error *err)
{
    struct engine *engine = view->shared->surface.engine;
    struct step_coder coder = {engine,
                               {number, view->gray, view->geometry.width, view->geometry.height}};
    struct diff_result difference = {0};
    int status = choose_layers(&coder, view, stream, err);
    if (status == 0 && !rect_is_empty(coder.area))
        status = engine->ops->diff(engine,
                                   &(struct diff_request){coder.target.pixels, coder.base.pixels},
                                   &difference, err);
    if (!rect_is_empty(difference.box))
        coder.picture.patch = rect_moved(difference.box, coder.area.x, coder.area.y);
    if (status == 0)
        status = rect_is_empty(difference.box)
                     ? message_step_picture(out, &coder.picture, NULL, err)
                     : code_patch(&coder, out, err);
    if (stream)
        status = view_erase_cursor(&stream->view, status, err);
    engine->ops->picture_free(engine, &coder.target.own);
    engine->ops->picture_free(engine, &coder.base.own);
    return status;
}
