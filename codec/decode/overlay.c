#include "codec/decode/overlay.h"

void overlay_release(struct overlay *overlay)
{
    bytes_free(&overlay->waiting);
    bytes_free(&overlay->cover);
    lossy_decoder_release(&overlay->lossy);
    pixels_free(&overlay->shown);
    tile_set_free(&overlay->changed);
}

static int too_short(struct error *err)
{
    return error_set(err, FAULT_CORRUPT, "a draft is too short for its fields");
}

int overlay_hold(struct overlay *overlay, struct byte_reader payload, struct error *err)
{
    if (overlay->waiting.size)
        return error_set(err, FAULT_CORRUPT, "two drafts come before one picture");
    if (reader_left(&payload) == 0)
        return too_short(err);
    return bytes_append(&overlay->waiting, payload.at, reader_left(&payload), err);
}

static int read_number(struct byte_reader *payload, int highest, int *out, struct error *err)
{
    int64_t number;
    enum varint_result result = reader_varint(payload, &number);
    if (result == VARINT_CUT)
        return too_short(err);
    if (result == VARINT_TOO_LARGE || number > highest)
        return error_set(err, FAULT_CORRUPT, "a number in a draft is too large");
    *out = (int)number;
    return 0;
}

static int read_rect(struct byte_reader *payload, struct rect *out, struct error *err)
{
    int *fields[] = {&out->x, &out->y, &out->width, &out->height};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (read_number(payload, PICTURE_MAX_SIDE, fields[i], err) < 0)
            return FAULT_CORRUPT;
    }
    return rect_is_empty(*out) ? error_set(err, FAULT_CORRUPT, "a draft has an empty rectangle")
                               : 0;
}

static const struct rect *cover_of(const struct overlay *overlay, size_t *count)
{
    *count = overlay->cover.size / sizeof(struct rect);
    return (const struct rect *)overlay->cover.data;
}

static int read_cover(struct overlay *overlay, struct byte_reader *payload, struct error *err)
{
    int count = 0, status = read_number(payload, DRAFT_MAX_RECTS, &count, err);
    overlay->cover.size = 0;
    for (struct rect rect; status == 0 && count-- > 0;) {
        status = read_rect(payload, &rect, err);
        if (status == 0)
            status = bytes_append(&overlay->cover, &rect, sizeof rect, err);
    }
    return status;
}

static int read_lossy(struct overlay *overlay, struct byte_reader payload,
                      const struct pixels *exact, struct error *err)
{
    uint8_t codec = *payload.at++;
    if (read_rect(&payload, &overlay->area, err) < 0)
        return FAULT_CORRUPT;
    if (!rect_contains(pixels_bounds(exact), overlay->area))
        return error_set(err, FAULT_CORRUPT, "a draft lies outside the picture");
    return lossy_decode(&overlay->lossy, codec, payload, overlay->area.width, overlay->area.height,
                        err);
}

static int check_cover(const struct overlay *overlay, struct error *err)
{
    size_t count;
    const struct rect *cover = cover_of(overlay, &count);
    int64_t room = (int64_t)overlay->area.width * overlay->area.height;
    for (size_t i = 0; i < count; i++) {
        room -= (int64_t)cover[i].width * cover[i].height;
        if (room < 0 || !rect_contains(overlay->area, cover[i]))
            return error_set(err, FAULT_CORRUPT, "a draft covers more than its lossy picture");
    }
    return 0;
}

static int read_waiting(struct overlay *overlay, const struct pixels *exact, struct error *err)
{
    /* The first byte, of flags, changes no pixel. */
    struct byte_reader payload = {overlay->waiting.data + 1,
                                  overlay->waiting.data + overlay->waiting.size};
    overlay->waiting.size = 0;
    int status = read_cover(overlay, &payload, err);
    if (status == 0 && reader_left(&payload) > 0)
        status = read_lossy(overlay, payload, exact, err);
    return status < 0 ? status : check_cover(overlay, err);
}

static void mark_cover(struct overlay *overlay)
{
    size_t count;
    const struct rect *cover = cover_of(overlay, &count);
    for (size_t i = 0; i < count; i++)
        tile_set_mark(&overlay->changed, cover[i]);
}

static int compose(struct overlay *overlay, const struct pixels *exact, struct error *err)
{
    bool stale = !overlay->covers;
    if (!pixels_same_size(&overlay->shown, exact)) {
        stale = true;
        overlay->covers = false;
        pixels_free(&overlay->shown);
        int status = pixels_allocate(&overlay->shown, exact->width, exact->height, err);
        if (status < 0)
            return status;
    }
    for (int i = 0; i < overlay->changed.count; i++) {
        if (stale || overlay->changed.marks[i])
            pixels_copy(&overlay->shown, exact, tile_rect(i, exact->width, exact->height));
    }
    size_t count;
    const struct rect *cover = cover_of(overlay, &count);
    for (size_t i = 0; i < count; i++) {
        struct pixels to = pixels_crop(&overlay->shown, cover[i]);
        struct pixels from = pixels_crop(&overlay->lossy.picture,
                                         rect_moved(cover[i], -overlay->area.x, -overlay->area.y));
        pixels_copy(&to, &from, pixels_bounds(&to));
    }
    return 0;
}

int overlay_show(struct overlay *overlay, const struct pixels *exact, bool key,
                 const struct tile_set *painted, struct error *err)
{
    if (key) {
        overlay->cover.size = 0;
        overlay->area = (struct rect){0};
        lossy_decoder_release(&overlay->lossy);
        int status = tile_set_resize(&overlay->changed, exact->width, exact->height, err);
        if (status < 0)
            return status;
    }
    for (int i = 0; i < painted->count; i++)
        overlay->changed.marks[i] = painted->marks[i];
    if (overlay->waiting.size) {
        mark_cover(overlay);
        int status = read_waiting(overlay, exact, err);
        if (status < 0)
            return status;
        mark_cover(overlay);
    }
    int status = overlay->cover.size ? compose(overlay, exact, err) : 0;
    overlay->covers = status == 0 && overlay->cover.size;
    return status;
}
