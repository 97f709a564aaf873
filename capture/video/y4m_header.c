#include "capture/video/y4m_header.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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
