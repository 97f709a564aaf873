/* y4m:FILE, YUV4MPEG2: a line of tags, then a line before the planes of each frame. */
#include <inttypes.h>
#include <string.h>

#include "capture/video/reader.h"
#include "capture/video/y4m_header.h"

#define FRAME_MAGIC "FRAME"
#define MAX_LINE_BYTES 1024

struct y4m_reader {
    struct reader reader;
    struct y4m_header header; /* of width 0 until it is read */
    char line[MAX_LINE_BYTES];
    size_t line_bytes;
    bool in_planes;
    size_t filled;
};

static bool starts_as(const struct y4m_reader *y4m, const char *magic)
{
    size_t size = strlen(magic);
    return memcmp(y4m->line, magic, y4m->line_bytes < size ? y4m->line_bytes : size) == 0;
}

/* Takes no byte past the line, so that the planes can be read straight into place. Returns like
 * input_fill, or FAULT_CORRUPT as soon as it is plain that the line starts otherwise. */
static int read_line(struct y4m_reader *y4m, const char *magic, struct error *err)
{
    do {
        if (y4m->line_bytes == MAX_LINE_BYTES)
            return error_set(err, FAULT_CORRUPT, "a Y4M header is longer than %d bytes",
                             MAX_LINE_BYTES);
        size_t wanted = (y4m->line_bytes < strlen(magic) ? strlen(magic) : y4m->line_bytes) + 1;
        int status = input_fill(&y4m->reader.input, y4m->line, wanted, &y4m->line_bytes, err);
        if (!starts_as(y4m, magic))
            return FAULT_CORRUPT;
        if (status <= 0)
            return status;
    } while (y4m->line[y4m->line_bytes - 1] != '\n');
    y4m->line[y4m->line_bytes - 1] = '\0';
    y4m->line_bytes = 0;
    return 1;
}

static int read_header(struct y4m_reader *y4m, struct error *err)
{
    int status = read_line(y4m, Y4M_MAGIC, err);
    if (status == FAULT_CORRUPT)
        return error_set(err, FAULT_CORRUPT, "not a Y4M file: it does not start with " Y4M_MAGIC);
    if (status == 0 && y4m->line_bytes > 0)
        return error_set(err, FAULT_CORRUPT, "it is cut short within its Y4M header");
    if (status <= 0)
        return status;
    status = y4m_header_parse(y4m->line + strlen(Y4M_MAGIC), &y4m->header, err);
    if (y4m->header.fps > 0)
        y4m->reader.fps = y4m->header.fps;
    return status < 0 ? status : 1;
}

static int read_frame(struct y4m_reader *y4m, struct error *err)
{
    struct reader *reader = &y4m->reader;
    int status = y4m->in_planes ? 1 : read_line(y4m, FRAME_MAGIC, err);
    if (status == FAULT_CORRUPT)
        return error_set(err, FAULT_CORRUPT,
                         "frame %" PRId64 " does not start with " FRAME_MAGIC
                         "; is the header's size or colour space wrong?",
                         reader->frame_index + 1);
    if (status <= 0)
        return status;
    y4m->in_planes = true;
    size_t size = y4m_frame_bytes(&y4m->header);
    status = frame_pair_prepare(&reader->frames, size, err);
    return status < 0
               ? status
               : input_fill(&reader->input, reader->frames.next.data, size, &y4m->filled, err);
}

static int y4m_read(struct reader *reader, struct error *err)
{
    struct y4m_reader *y4m = (struct y4m_reader *)reader;
    int status = y4m->header.width ? 1 : read_header(y4m, err);
    if (status > 0)
        status = read_frame(y4m, err);
    reader->cut_short = status == 0 && (y4m->in_planes || y4m->line_bytes > 0);
    return status;
}

static int y4m_show(struct reader *reader, struct error *err)
{
    (void)err;
    struct y4m_reader *y4m = (struct y4m_reader *)reader;
    reader->yuv = y4m_frame_planes(&y4m->header, frame_pair_swap(&reader->frames));
    y4m->in_planes = false;
    y4m->filled = 0;
    return 1;
}

const struct video_format y4m_format = {
    .kind = "y4m",
    .signature = "YUV4",
    .method = "read",
    .reader_bytes = sizeof(struct y4m_reader),
    .read = y4m_read,
    .show = y4m_show,
};
