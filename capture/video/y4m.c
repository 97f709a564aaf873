/* y4m:FILE, YUV4MPEG2: a line of tags, then a line before the planes of each frame. */
#include "capture/video/y4m.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "capture/video/reader.h"

/* The kinds of 4:2:0 differ in where a sample lies within its square, which does not change the
 * sample that is nearest to a pixel. */
static const struct {
    const char *name;
    int plane_count, shift_x, shift_y;
} colour_spaces[] = {
    {"420", 3, 1, 1},      {"420jpeg", 3, 1, 1},  {"420mpeg2", 3, 1, 1},
    {"420paldv", 3, 1, 1}, {"411", 3, 2, 0},      {"422", 3, 1, 0},
    {"444", 3, 0, 0},      {"444alpha", 4, 0, 0}, {"mono", 1, 0, 0},
};

/* Moves past digits that fit an int, and the character `after` them. */
static bool take_number(const char **text, char after, int *out)
{
    char *end;
    long long number = strtoll(*text, &end, 10);
    if (!isdigit((unsigned char)**text) || *end != after || number > INT32_MAX)
        return false;
    *out = (int)number;
    *text = end + 1;
    return true;
}

static int parse_side(const char *tag, const char *what, int *out, struct error *err)
{
    const char *text = tag + 1;
    if (!take_number(&text, '\0', out) || *out == 0)
        return error_set(err, FAULT_CORRUPT, "the Y4M %s \"%.32s\" is not a number above 0", what,
                         tag);
    return 0;
}

static int parse_rate(const char *tag, struct y4m_header *out, struct error *err)
{
    const char *text = tag + 1;
    int frames, seconds;
    if (!take_number(&text, ':', &frames) || !take_number(&text, '\0', &seconds) ||
        (frames == 0) != (seconds == 0))
        return error_set(err, FAULT_CORRUPT,
                         "the Y4M frame rate \"%.32s\" is not a ratio such as F30:1", tag);
    out->fps = seconds ? (double)frames / seconds : 0;
    return 0;
}

static int parse_colour_space(const char *tag, struct y4m_header *out, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(colour_spaces); i++) {
        if (strcmp(tag + 1, colour_spaces[i].name) == 0) {
            out->plane_count = colour_spaces[i].plane_count;
            out->chroma_shift_x = colour_spaces[i].shift_x;
            out->chroma_shift_y = colour_spaces[i].shift_y;
            return 0;
        }
    }
    return error_set(err, FAULT_UNSUPPORTED,
                     "the Y4M colour space \"%.32s\" is not 8-bit 420, 422, 444, 411 or mono; "
                     "ffmpeg converts it with -pix_fmt yuv444p",
                     tag);
}

static int parse_tag(const char *tag, struct y4m_header *out, struct error *err)
{
    switch (*tag) {
    case 'W':
        return parse_side(tag, "width", &out->width, err);
    case 'H':
        return parse_side(tag, "height", &out->height, err);
    case 'F':
        return parse_rate(tag, out, err);
    case 'C':
        return parse_colour_space(tag, out, err);
    default: /* interlacing and aspect change no pixel */
        out->full_range |= strcmp(tag, "XCOLORRANGE=FULL") == 0;
        return 0;
    }
}

int y4m_header_parse(char *tags, struct y4m_header *out, struct error *err)
{
    *out = (struct y4m_header){.plane_count = 3, .chroma_shift_x = 1, .chroma_shift_y = 1};
    for (const char *tag; (tag = strsep(&tags, " \r"));) {
        int status = parse_tag(tag, out, err);
        if (status < 0)
            return status;
    }
    if (!out->width || !out->height)
        return error_set(err, FAULT_CORRUPT, "the Y4M header gives no %s",
                         out->width ? "height (H)" : "width (W)");
    return pixels_check_size(out->width, out->height, err);
}

static int chroma_width(const struct y4m_header *header)
{
    return divide_up(header->width, 1 << header->chroma_shift_x);
}

static size_t luma_bytes(const struct y4m_header *header)
{
    return (size_t)header->width * (size_t)header->height;
}

static size_t chroma_bytes(const struct y4m_header *header)
{
    return (size_t)chroma_width(header) *
           (size_t)divide_up(header->height, 1 << header->chroma_shift_y);
}

size_t y4m_frame_bytes(const struct y4m_header *header)
{
    return luma_bytes(header) + (size_t)(header->plane_count - 1) * chroma_bytes(header);
}

struct yuv_planes y4m_frame_planes(const struct y4m_header *header, const uint8_t *frame)
{
    const uint8_t *u = header->plane_count > 1 ? frame + luma_bytes(header) : NULL;
    return (struct yuv_planes){.y = frame,
                               .u = u,
                               .v = u ? u + chroma_bytes(header) : NULL,
                               .y_pitch_bytes = header->width,
                               .chroma_pitch_bytes = chroma_width(header),
                               .chroma_shift_x = header->chroma_shift_x,
                               .chroma_shift_y = header->chroma_shift_y,
                               .full_range = header->full_range,
                               .visible = {0, 0, header->width, header->height}};
}

#define FRAME_MAGIC "FRAME"
#define MAX_LINE_BYTES 1024

struct y4m_reader {
    struct video_reader reader;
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
 * input_file_fill, or FAULT_CORRUPT as soon as it is plain that the line starts otherwise. */
static int read_line(struct y4m_reader *y4m, const char *magic, struct error *err)
{
    do {
        if (y4m->line_bytes == MAX_LINE_BYTES)
            return error_set(err, FAULT_CORRUPT, "a Y4M header is longer than %d bytes",
                             MAX_LINE_BYTES);
        size_t wanted = (y4m->line_bytes < strlen(magic) ? strlen(magic) : y4m->line_bytes) + 1;
        int status = input_file_fill(&y4m->reader.input, y4m->line, wanted, &y4m->line_bytes, err);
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
    struct video_reader *reader = &y4m->reader;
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
               : input_file_fill(&reader->input, reader->frames.next.data, size, &y4m->filled, err);
}

static int y4m_read(struct video_reader *reader, struct error *err)
{
    struct y4m_reader *y4m = (struct y4m_reader *)reader;
    int status = y4m->header.width ? 1 : read_header(y4m, err);
    if (status > 0)
        status = read_frame(y4m, err);
    reader->cut_short = status == 0 && (y4m->in_planes || y4m->line_bytes > 0);
    return status;
}

static int y4m_show(struct video_reader *reader, struct error *err)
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
