/* raw:WxH:FILE, frames of packed BGRX with nothing between them. */
#include <ctype.h>
#include <stdlib.h>

#include "capture/video/reader.h"

struct raw_reader {
    struct video_reader reader;
    int width, height;
    size_t filled;
};

static bool take_number(const char **text, char after, int64_t *out)
{
    char *end;
    *out = strtoll(*text, &end, 10);
    bool taken = isdigit((unsigned char)**text) && tolower((unsigned char)*end) == after;
    *text = end + taken;
    return taken;
}

static int raw_start(struct video_reader *reader, const char **path, struct error *err)
{
    struct raw_reader *raw = (struct raw_reader *)reader;
    int64_t width, height;
    if (!take_number(path, 'x', &width) || !take_number(path, ':', &height))
        return error_set(err, FAULT_INVALID,
                         "raw frames need their size, as in raw:1920x1080:FILE");
    if (pixels_check_size(width, height, err) < 0)
        return FAULT_INVALID;
    raw->width = (int)width;
    raw->height = (int)height;
    return 0;
}

static int raw_read(struct video_reader *reader, struct error *err)
{
    struct raw_reader *raw = (struct raw_reader *)reader;
    size_t size = (size_t)raw->width * (size_t)raw->height * 4;
    int status = frame_pair_prepare(&reader->frames, size, err);
    if (status == 0)
        status = input_file_fill(&reader->input, reader->frames.next.data, size, &raw->filled, err);
    reader->cut_short = status == 0 && raw->filled > 0;
    return status;
}

static int raw_show(struct video_reader *reader, struct error *err)
{
    (void)err;
    struct raw_reader *raw = (struct raw_reader *)reader;
    reader->pixels = (struct pixels){.data = frame_pair_swap(&reader->frames),
                                     .pitch_bytes = (ptrdiff_t)raw->width * 4,
                                     .width = raw->width,
                                     .height = raw->height};
    raw->filled = 0;
    return 1;
}

const struct video_format raw_format = {
    .kind = "raw",
    .method = "read",
    .reader_bytes = sizeof(struct raw_reader),
    .start = raw_start,
    .read = raw_read,
    .show = raw_show,
};
