#include "capture/wayland/copier.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct {
    uint32_t format;
    int bits;
    uint32_t masks[3];
} formats[] = {
    {WL_SHM_FORMAT_XRGB8888, 32, {0xff0000, 0xff00, 0xff}},
    {WL_SHM_FORMAT_ARGB8888, 32, {0xff0000, 0xff00, 0xff}},
    {WL_SHM_FORMAT_XBGR8888, 32, {0xff, 0xff00, 0xff0000}},
    {WL_SHM_FORMAT_ABGR8888, 32, {0xff, 0xff00, 0xff0000}},
    {WL_SHM_FORMAT_RGBX8888, 32, {0xff000000, 0xff0000, 0xff00}},
    {WL_SHM_FORMAT_RGBA8888, 32, {0xff000000, 0xff0000, 0xff00}},
    {WL_SHM_FORMAT_BGRX8888, 32, {0xff00, 0xff0000, 0xff000000}},
    {WL_SHM_FORMAT_BGRA8888, 32, {0xff00, 0xff0000, 0xff000000}},
    {WL_SHM_FORMAT_RGB888, 24, {0xff0000, 0xff00, 0xff}},
    {WL_SHM_FORMAT_BGR888, 24, {0xff, 0xff00, 0xff0000}},
    {WL_SHM_FORMAT_XRGB2101010, 32, {0x3ff00000, 0xffc00, 0x3ff}},
    {WL_SHM_FORMAT_ARGB2101010, 32, {0x3ff00000, 0xffc00, 0x3ff}},
    {WL_SHM_FORMAT_XBGR2101010, 32, {0x3ff, 0xffc00, 0x3ff00000}},
    {WL_SHM_FORMAT_ABGR2101010, 32, {0x3ff, 0xffc00, 0x3ff00000}},
    {WL_SHM_FORMAT_RGB565, 16, {0xf800, 0x7e0, 0x1f}},
    {WL_SHM_FORMAT_BGR565, 16, {0x1f, 0x7e0, 0xf800}},
};

int shm_format_rank(uint32_t format, bool needs_alpha)
{
    if (needs_alpha && format != WL_SHM_FORMAT_ARGB8888 && format != WL_SHM_FORMAT_ABGR8888)
        return INT_MAX;
    for (int i = 0; i < (int)COUNT_OF(formats); i++) {
        if (formats[i].format == format)
            return i;
    }
    return INT_MAX;
}

static size_t size_of(const struct raw_picture *raw)
{
    return (size_t)raw->pitch_bytes * (size_t)raw->height;
}

static int share(struct shm_buffer *buffer, struct wl_shm *shm, struct error *err)
{
    struct raw_picture *raw = &buffer->raw;
    void *memory = MAP_FAILED;
    int fd = memfd_create("tilecast", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && ftruncate(fd, (off_t)size_of(raw)) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        memory = mmap(NULL, size_of(raw), PROT_READ, MAP_SHARED, fd, 0);
    int status = memory != MAP_FAILED
                     ? 0
                     : error_set(err, FAULT_NO_MEMORY, "cannot share memory: %s", strerror(errno));
    if (status == 0) {
        raw->data = memory;
        struct wl_shm_pool *pool = wl_shm_create_pool(shm, fd, (int32_t)size_of(raw));
        buffer->object = wl_shm_pool_create_buffer(
            pool, 0, raw->width, raw->height, (int32_t)raw->pitch_bytes, buffer->layout.format);
        wl_shm_pool_destroy(pool);
    }
    if (fd >= 0)
        close(fd);
    return status;
}

static void shm_buffer_free(struct shm_buffer *buffer)
{
    if (!buffer->object)
        return;
    wl_buffer_destroy(buffer->object);
    munmap((void *)buffer->raw.data, size_of(&buffer->raw));
    buffer->object = NULL;
}

int shm_buffer_fit(struct shm_buffer *buffer, struct wl_shm *shm, struct shm_layout layout,
                   struct error *err)
{
    if (buffer->object && memcmp(&layout, &buffer->layout, sizeof layout) == 0)
        return 0;
    shm_buffer_free(buffer);
    int rank = shm_format_rank(layout.format, false);
    if (rank == INT_MAX)
        return error_set(err, FAULT_UNSUPPORTED,
                         "the compositor's pixel format, 0x%08x, cannot be read", layout.format);
    int status = pixels_check_size(layout.width, layout.height, err);
    if (status < 0)
        return status;
    pixel_format_init(&buffer->format, formats[rank].bits, false, formats[rank].masks);
    buffer->layout = layout;
    buffer->raw = (struct raw_picture){
        .width = layout.width,
        .height = layout.height,
        .pitch_bytes = max_int(layout.pitch_bytes, layout.width * buffer->format.pixel_bytes),
        .format = &buffer->format};
    return share(buffer, shm, err);
}

void copier_ask(struct copier *copier, bool forced)
{
    if (forced)
        copier->protocol->cancel(copier);
    copier->state = COPIER_WAITING;
    copier->forced = forced;
    copier->asked_us = clock_now_us();
    copier->damage_count = 0;
    copier->protocol->ask(copier);
}

void copier_add_damage(struct copier *copier, const union wl_argument *args)
{
    struct rect rect = {args[0].i, args[1].i, args[2].i, args[3].i};
    if (copier->damage_count == COPIER_RECTS_MAX)
        rect = rect_union(rect, copier->damage[--copier->damage_count]);
    copier->damage[copier->damage_count++] = rect;
}

void copier_close(struct copier *copier)
{
    if (copier->protocol)
        copier->protocol->cancel(copier);
    shm_buffer_free(&copier->buffer);
    *copier = (struct copier){0};
}
