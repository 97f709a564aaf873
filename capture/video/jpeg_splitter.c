#include "capture/video/jpeg.h"

#include <ctype.h>
#include <string.h>

#define MARK 0xff
#define FIRST_SEGMENT 0xc0
#define FIRST_RESTART 0xd0
#define START_OF_IMAGE 0xd8
#define END_OF_IMAGE 0xd9
#define START_OF_SCAN 0xda

static const uint8_t opening[] = {MARK, START_OF_IMAGE, MARK};

size_t jpeg_filler_bytes(const uint8_t *data, size_t size)
{
    size_t start = size;
    while (start > 0 && (!data[start - 1] || isprint(data[start - 1]) || isspace(data[start - 1])))
        start--;
    return size - start;
}

static bool has_length(uint8_t code)
{
    return code >= FIRST_SEGMENT && code != MARK && (code < FIRST_RESTART || code > END_OF_IMAGE);
}

static bool cut_at(struct jpeg_splitter *splitter, size_t end, struct byte_span *out)
{
    *out = (struct byte_span){splitter->start, end};
    *splitter = (struct jpeg_splitter){.start = end, .at = end};
    return true;
}

/* Moves to an opening within the bytes up to `end`, if there is one. */
static bool find_opening(struct jpeg_splitter *splitter, const uint8_t *data, size_t end)
{
    const uint8_t *found = memmem(data + splitter->at, end - splitter->at, opening, sizeof opening);
    if (found)
        splitter->at = (size_t)(found - data);
    return found;
}

/* False if the segment is not all here. */
static bool skip_segment(struct jpeg_splitter *splitter, const uint8_t *data, size_t size)
{
    size_t at = splitter->at;
    if (size - at < 4)
        return false;
    size_t end = at + 2 + (size_t)(data[at + 2] << 8 | data[at + 3]);
    if (end + sizeof opening > size)
        return false;
    /* With no marker after it, it may have been cut short, and the next JPEG begun inside it. */
    bool sound =
        data[at + 1] != START_OF_SCAN && data[end] == MARK && data[end + 1] >= FIRST_SEGMENT;
    splitter->at += 2;
    if (sound || !find_opening(splitter, data, end + sizeof opening))
        splitter->at = end;
    return true;
}

/* Moves to the next two bytes that start with MARK. */
static bool find_marker(struct jpeg_splitter *splitter, const uint8_t *data, size_t size)
{
    const uint8_t *mark =
        splitter->at < size ? memchr(data + splitter->at, MARK, size - splitter->at) : NULL;
    size_t passed = (mark ? (size_t)(mark - data) : size) - splitter->at;
    if (!splitter->inside && passed)
        splitter->headless |= jpeg_filler_bytes(data + splitter->at, passed) < passed;
    splitter->at += passed;
    if (!splitter->inside)
        splitter->start = splitter->at;
    return splitter->at + 2 <= size;
}

bool jpeg_splitter_next(struct jpeg_splitter *splitter, const uint8_t *data, size_t size,
                        struct byte_span *out)
{
    while (find_marker(splitter, data, size)) {
        uint8_t code = data[splitter->at + 1];
        if (code == END_OF_IMAGE && (splitter->inside || splitter->headless))
            return cut_at(splitter, splitter->at + 2, out);
        if (code == END_OF_IMAGE) {
            splitter->at += 2;
            continue;
        }
        if (code == START_OF_IMAGE && splitter->inside)
            return cut_at(splitter, splitter->at, out);
        splitter->inside |= code == START_OF_IMAGE;
        if (!splitter->inside || !has_length(code))
            splitter->at++;
        else if (!skip_segment(splitter, data, size))
            break;
    }
    return splitter->at - splitter->start > JPEG_MAX_BYTES && cut_at(splitter, splitter->at, out);
}

bool jpeg_splitter_finish(struct jpeg_splitter *splitter, const uint8_t *data, size_t size,
                          struct byte_span *out)
{
    if (!splitter->inside)
        return false;
    /* A false length may be holding back whole JPEGs. */
    return cut_at(splitter, find_opening(splitter, data, size) ? splitter->at : size, out);
}
