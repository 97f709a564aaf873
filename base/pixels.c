#include "base/pixels.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define CACHE_LINE_BYTES 64
#define HUGE_PAGE_BYTES ((size_t)2 << 20)

int pixels_check_size(int64_t width, int64_t height, struct error *err)
{
    if (width < 1 || height < 1)
        return error_set(err, -EINVAL, "a picture of %" PRId64 "x%" PRId64 " has no pixels", width,
                         height);
    if (width > PICTURE_MAX_SIDE || height > PICTURE_MAX_SIDE ||
        width * height > PICTURE_MAX_PIXELS)
        return error_set(err, -EFBIG,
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

int pixels_allocate_unchecked(struct pixels *out, int width, int height, struct error *err)
{
    /* An odd number of cache lines spreads a tile's rows over all the cache's sets. */
    size_t pitch_bytes = (size_t)(divide_up(width * 4, CACHE_LINE_BYTES) | 1) * CACHE_LINE_BYTES;
    size_t size = pitch_bytes * (size_t)height;
    bool huge = size >= HUGE_PAGE_BYTES;
    void *data;
    if (posix_memalign(&data, huge ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES, size))
        return error_no_memory(err);
    if (huge) /* otherwise every row of a tile needs a TLB entry of its own */
        madvise(data, size, MADV_HUGEPAGE);
    memset(data, 0, size);
    *out = (struct pixels){
        .data = data, .pitch_bytes = (ptrdiff_t)pitch_bytes, .width = width, .height = height};
    return 0;
}

void pixels_free(struct pixels *pixels)
{
    free(pixels->data);
    *pixels = (struct pixels){0};
}
