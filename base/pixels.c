#include "base/pixels.h"

#include <inttypes.h>
#include <string.h>

#include "base/pages.h"
#include "base/tiles.h"

#define FRAME_PIXELS (CACHE_LINE_BYTES / 4)

int pixels_check_size(int64_t width, int64_t height, struct error *err)
{
    if (width < 1 || height < 1)
        return error_set(err, FAULT_INVALID, "a picture of %" PRId64 "x%" PRId64 " has no pixels",
                         width, height);
    if (width > PICTURE_MAX_SIDE || height > PICTURE_MAX_SIDE ||
        width * height > PICTURE_MAX_PIXELS)
        return error_set(err, FAULT_TOO_LARGE,
                         "a picture of %" PRId64 "x%" PRId64
                         " is too large: the limits are %d pixels a side and %d in all",
                         width, height, PICTURE_MAX_SIDE, PICTURE_MAX_PIXELS);
    return 0;
}

int pixels_allocate(struct pixels *out, int width, int height, struct error *err)
{
    int status = pixels_check_size(width, height, err);
    return status < 0 ? status : pixels_allocate_unchecked(out, width, height, err);
}

static int allocate(struct pixels *out, int width, int height, bool dense, struct error *err)
{
    /* An odd number of cache lines spreads a tile's rows over all the cache's sets. */
    size_t pitch_bytes = (size_t)(divide_up(width * 4, CACHE_LINE_BYTES) | 1) * CACHE_LINE_BYTES;
    /* Without huge pages, every row of a tile needs a TLB entry of its own. */
    uint8_t *data = pages_allocate(pitch_bytes * (size_t)height, dense);
    if (!data)
        return error_no_memory(err);
    *out = (struct pixels){
        .data = data, .pitch_bytes = (ptrdiff_t)pitch_bytes, .width = width, .height = height};
    return 0;
}

int pixels_allocate_unchecked(struct pixels *out, int width, int height, struct error *err)
{
    return allocate(out, width, height, true, err);
}

void pixels_free(struct pixels *pixels)
{
    pages_free(pixels->data, (size_t)pixels->pitch_bytes * (size_t)pixels->height);
    *pixels = (struct pixels){0};
}

int pixels_allocate_framed(struct pixels *out, int width, int height, bool dense, struct error *err)
{
    struct pixels whole = {0};
    int status = pixels_check_size(width, height, err);
    if (status == 0)
        status = allocate(&whole, FRAME_PIXELS + tiles_across(width) * TILE_SIDE, height + 2, dense,
                          err);
    if (status == 0)
        *out = pixels_crop(&whole, (struct rect){FRAME_PIXELS, 1, width, height});
    return status;
}

void pixels_free_framed(struct pixels *pixels)
{
    if (pixels->data) {
        *pixels = pixels_crop(pixels, (struct rect){-FRAME_PIXELS, -1, 0, pixels->height + 2});
        pixels_free(pixels);
    }
}

void pixels_copy(const struct pixels *to, const struct pixels *from, struct rect part)
{
    for (int y = part.y; y < part.y + part.height; y++)
        memcpy(pixels_row(to, y) + part.x, pixels_row(from, y) + part.x, (size_t)part.width * 4);
}
