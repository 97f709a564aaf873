#include "capture/x11/fetch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "capture/accelerator.h"

static void *map(size_t size, int flags, int fd)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void *share_by_fd(struct x11_connection *conn, xcb_shm_seg_t segment, size_t size)
{
    int fd = conn->has.shm_fd ? memfd_create("tilecast", MFD_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    void *memory = ftruncate(fd, (off_t)size) == 0 ? map(size, MAP_SHARED, fd) : NULL;
    if (!memory) {
        close(fd);
        return NULL;
    }
    /* XCB closes the descriptor. */
    if (x11_check(conn, xcb_shm_attach_fd_checked(conn->xcb, segment, fd, false)))
        return memory;
    munmap(memory, size);
    return NULL;
}

static void *share_by_id(struct x11_connection *conn, xcb_shm_seg_t segment, size_t size)
{
    int id = conn->has.shm ? shmget(IPC_PRIVATE, size, IPC_CREAT | 0600) : -1;
    if (id < 0)
        return NULL;
    void *memory = shmat(id, NULL, 0);
    shmctl(id, IPC_RMID, NULL); /* Linux lets the server attach it all the same */
    if ((intptr_t)memory == -1)
        return NULL;
    bool attached = x11_check(conn, xcb_shm_attach_checked(conn->xcb, segment, id, false));
    /* To a server in another IPC namespace, the id may name some other segment. */
    struct shmid_ds state;
    if (attached && shmctl(id, IPC_STAT, &state) == 0 && state.shm_nattch > 1)
        return memory;
    if (attached)
        xcb_shm_detach(conn->xcb, segment);
    shmdt(memory);
    return NULL;
}

static void *allocate(const struct grab_buffer *buffer, size_t size)
{
    if (buffer->method == METHOD_SHM_FD)
        return share_by_fd(buffer->conn, buffer->segment, size);
    if (buffer->method == METHOD_SHM_SYSV)
        return share_by_id(buffer->conn, buffer->segment, size);
    return map(size, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

int grab_buffer_fit(struct grab_buffer *buffer, size_t size, struct error *err)
{
    if (size <= buffer->size && size > buffer->size / 2)
        return 0;
    grab_buffer_release(buffer);
    buffer->segment = xcb_generate_id(buffer->conn->xcb);
    while (!(buffer->memory = allocate(buffer, size))) {
        if (!x11_is_up(buffer->conn)) {
            if (buffer->conn->has.shm) /* it will still attach it, when it wakes */
                xcb_shm_detach(buffer->conn->xcb, buffer->segment);
            return error_set(err, FAULT_OFFLINE, "the X server did not answer");
        }
        if (buffer->method == METHOD_GET_IMAGE)
            return error_no_memory(err);
        buffer->method++;
    }
    buffer->size = size;
    accelerator_pin(buffer->accelerator, buffer->memory, size);
    return 0;
}

void grab_buffer_release(struct grab_buffer *buffer)
{
    if (!buffer->memory)
        return;
    accelerator_unpin(buffer->accelerator, buffer->memory);
    if (buffer->method != METHOD_GET_IMAGE)
        xcb_shm_detach(buffer->conn->xcb, buffer->segment);
    if (buffer->method == METHOD_SHM_SYSV)
        shmdt(buffer->memory);
    else
        munmap(buffer->memory, buffer->size);
    buffer->memory = NULL;
    buffer->size = 0;
}

const char *grab_method_name(enum grab_method method)
{
    static const char *const names[] = {"shm-fd", "shm-sysv", "get-image"};
    return names[method];
}

int bands_plan(const struct tile_set *tiles, int max_height, struct rect bands[MAX_BANDS])
{
    int count = 0;
    for (int row = 0; row < tiles->rows; row++) {
        struct rect band = tile_set_row_bounds(tiles, row);
        if (rect_is_empty(band))
            continue;
        /* Whole rows land in place, while narrower ones are copied a second time. */
        if (band.width > tiles->width / 2) {
            band.x = 0;
            band.width = tiles->width;
        }
        struct rect *last = count ? &bands[count - 1] : NULL;
        if (last && last->x == band.x && last->width == band.width &&
            last->y + last->height == band.y && last->height + band.height <= max_height)
            last->height += band.height;
        else
            bands[count++] = band;
    }
    return count;
}

#define BAND_PIXELS (1 << 20) /* in a band: enough for the threads of an engine */
#define ALL_PLANES UINT32_MAX /* any other mask takes the server's slow path */

static unsigned request(const struct grab_buffer *buffer, xcb_drawable_t drawable, struct rect part,
                        uint32_t offset)
{
    xcb_connection_t *xcb = buffer->conn->xcb;
    int16_t x = (int16_t)part.x, y = (int16_t)part.y;
    if (buffer->method == METHOD_GET_IMAGE)
        return xcb_get_image(xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, drawable, x, y, part.width,
                             part.height, ALL_PLANES)
            .sequence;
    return xcb_shm_get_image(xcb, drawable, x, y, part.width, part.height, ALL_PLANES,
                             XCB_IMAGE_FORMAT_Z_PIXMAP, buffer->segment, offset)
        .sequence;
}

/* From the bottom up, because `packed` may lie at the start of the band's own rows. */
static void unpack(const struct pixel_format *format, const uint8_t *packed,
                   const struct pixels *to)
{
    size_t row_bytes = pixel_format_row_bytes(format, to->width);
    if (packed == to->data && row_bytes == (size_t)to->pitch_bytes && pixel_format_is_bgrx(format))
        return;
    for (int y = to->height - 1; y >= 0; y--)
        pixel_format_convert(format, pixels_row(to, y), packed + (size_t)y * row_bytes, to->width);
}

static bool collect(const struct grab_buffer *buffer, unsigned sequence, struct rect band,
                    const struct pixel_format *format, struct frame *frame)
{
    void *reply = x11_reply(buffer->conn, sequence);
    if (!reply)
        return false;
    bool shared = buffer->method != METHOD_GET_IMAGE;
    size_t size = shared ? ((xcb_shm_get_image_reply_t *)reply)->size
                         : (size_t)xcb_get_image_data_length(reply);
    bool whole = size == pixel_format_row_bytes(format, band.width) * (size_t)band.height;
    if (whole) {
        struct pixels to = pixels_crop(&frame->pixels, band);
        unpack(format,
               shared ? (uint8_t *)pixels_row(&frame->pixels, band.y) : xcb_get_image_data(reply),
               &to);
        frame->grabbed_bytes += size;
    }
    free(reply);
    return whole;
}

static struct pixels buffer_pixels(const struct fetch_request *job)
{
    struct rect area = job->area;
    return (struct pixels){job->buffer->memory, (ptrdiff_t)area.width * 4, area.width, area.height};
}

/* Meanwhile the server copies the bands after it. */
static bool offer_band(const struct fetch_request *job, struct rect band, const struct frame *frame)
{
    struct tile_set *consumed = job->consumed;
    size_t first = (size_t)(band.y / TILE_SIDE) * (size_t)consumed->columns;
    tile_set_fill(consumed, false);
    memcpy(consumed->marks + first, job->tiles->marks + first,
           (size_t)tiles_across(band.height) * (size_t)consumed->columns);
    return job->consumer->take(job->consumer->context, &frame->pixels, consumed);
}

bool fetch_tiles(const struct fetch_request *job, struct frame *frame)
{
    const struct grab_buffer *buffer = job->buffer;
    struct rect area = job->area, bands[MAX_BANDS];
    frame->pixels = buffer_pixels(job);
    bool offers =
        job->consumer && tile_set_marked(job->tiles, 0) * TILE_SIDE * TILE_SIDE > BAND_PIXELS;
    /* Short replies keep a slow network from looking like a frozen server. */
    int max_height = buffer->method == METHOD_GET_IMAGE ? TILE_SIDE
                     : offers ? max_int(BAND_PIXELS / area.width, TILE_SIDE)
                              : area.height;
    unsigned sequences[MAX_BANDS];
    int count = bands_plan(job->tiles, max_height, bands), consumed_rows = 0;
    for (int i = 0; i < count; i++)
        sequences[i] = request(buffer, job->drawable, rect_moved(bands[i], area.x, area.y),
                               (uint32_t)(bands[i].y * frame->pixels.pitch_bytes));
    bool fetched = true;
    for (int i = 0; i < count; i++) {
        fetched &= collect(buffer, sequences[i], bands[i], job->format, frame);
        offers = offers && fetched && i + 1 < count && offer_band(job, bands[i], frame);
        consumed_rows = offers ? bands[i].y + bands[i].height : consumed_rows;
    }
    if (job->consumer) {
        tile_set_fill(job->consumed, false);
        tile_set_mark(job->consumed, (struct rect){0, 0, area.width, consumed_rows});
    }
    return fetched;
}

bool fetch_from_file(const struct fetch_request *job, const struct pixels *file,
                     struct frame *frame)
{
    const struct pixel_format *format = job->format;
    bool stays = pixel_format_is_bgrx(format);
    frame->pixels = stays ? pixels_crop(file, job->area) : buffer_pixels(job);
    for (int row = 0; row < job->tiles->rows; row++) {
        struct rect part = tile_set_row_bounds(job->tiles, row);
        struct rect from = rect_moved(part, job->area.x, job->area.y);
        frame->grabbed_bytes +=
            (size_t)part.width * (size_t)part.height * (size_t)format->pixel_bytes;
        for (int y = 0; !stays && y < part.height; y++)
            pixel_format_convert(format, pixels_row(&frame->pixels, part.y + y) + part.x,
                                 (uint8_t *)pixels_row(file, from.y + y) +
                                     (ptrdiff_t)from.x * format->pixel_bytes,
                                 part.width);
    }
    return true;
}
