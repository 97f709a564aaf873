/* mjpeg:FILE, one JPEG after another. */
#include <string.h>

#include "capture/video/jpeg.h"
#include "capture/video/reader.h"

#define COMMENTS_BYTES 128

struct mjpeg_reader {
    struct video_reader reader;
    struct bytes buffer;
    struct jpeg_splitter splitter;
    struct byte_span frame; /* the one that was read; empty for none */
};

static bool has_frame(const struct mjpeg_reader *mjpeg)
{
    return mjpeg->frame.end > mjpeg->frame.start;
}

static void drop_used_bytes(struct mjpeg_reader *mjpeg)
{
    size_t used = has_frame(mjpeg) ? mjpeg->frame.start : mjpeg->splitter.start;
    if (used == 0)
        return;
    mjpeg->buffer.size -= used;
    memmove(mjpeg->buffer.data, mjpeg->buffer.data + used, mjpeg->buffer.size);
    mjpeg->splitter.start -= used;
    mjpeg->splitter.at -= used;
    if (has_frame(mjpeg))
        mjpeg->frame = (struct byte_span){0, mjpeg->frame.end - used};
}

/* Replaces the frame with the next, and returns like input_file_append. */
static int split_next(struct mjpeg_reader *mjpeg, struct error *err)
{
    struct bytes *buffer = &mjpeg->buffer;
    while (!jpeg_splitter_next(&mjpeg->splitter, buffer->data, buffer->size, &mjpeg->frame)) {
        drop_used_bytes(mjpeg);
        int status = input_file_append(&mjpeg->reader.input, buffer, err);
        if (status == 0 && !has_frame(mjpeg) &&
            jpeg_splitter_finish(&mjpeg->splitter, buffer->data, buffer->size, &mjpeg->frame)) {
            mjpeg->reader.cut_short = mjpeg->frame.end == buffer->size;
            return 1;
        }
        if (status <= 0)
            return status;
    }
    return 1;
}

static int mjpeg_read(struct video_reader *reader, struct error *err)
{
    struct mjpeg_reader *mjpeg = (struct mjpeg_reader *)reader;
    int status = split_next(mjpeg, err);
    /* Where decoding cannot keep pace, a frame goes undecoded if the next is at hand. */
    while (status > 0 && reader->frame_index < reader->overdue_index && split_next(mjpeg, err) > 0)
        reader->frame_index++;
    return status;
}

/* JPEG has no field for the range, so ffmpeg marks a limited one with a comment at the start. */
static bool is_limited_range(const uint8_t *data, size_t size)
{
    static const char comment[] = "\xff\xfe\x00\x0c"
                                  "CS=ITU601";
    return memmem(data, size < COMMENTS_BYTES ? size : COMMENTS_BYTES, comment, sizeof comment);
}

static int mjpeg_show(struct video_reader *reader, struct error *err)
{
    struct mjpeg_reader *mjpeg = (struct mjpeg_reader *)reader;
    const uint8_t *data = mjpeg->buffer.data + mjpeg->frame.start;
    size_t size = mjpeg->frame.end - mjpeg->frame.start;
    mjpeg->frame = (struct byte_span){0};
    struct jpeg_frame frame;
    int status = jpeg_frame_decode(data, size, &reader->frames, &frame, err);
    if (status == FAULT_NO_MEMORY)
        return status;
    if (status < 0) {
        reader->skipped_frames++;
        reader->why_skipped = *err;
        return 0;
    }
    reader->cut_short = false; /* it lacked only its end marker */
    frame_pair_swap(&reader->frames);
    reader->yuv = frame.yuv;
    reader->yuv.full_range = !is_limited_range(data, size);
    reader->pixels = frame.pixels;
    reader->method = frame.by_gpu ? "nvjpeg" : mjpeg_format.method;
    return 1;
}

static void mjpeg_finish(struct video_reader *reader)
{
    bytes_free(&((struct mjpeg_reader *)reader)->buffer);
}

const struct video_format mjpeg_format = {
    .kind = "mjpeg",
    .signature = "\xff\xd8\xff",
    .method = "libjpeg",
    .reader_bytes = sizeof(struct mjpeg_reader),
    .read = mjpeg_read,
    .show = mjpeg_show,
    .finish = mjpeg_finish,
};
