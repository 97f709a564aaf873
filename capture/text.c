#include "capture/text.h"

#include <iconv.h>

/* These are built into glibc, so they work where none of its modules is installed. */
#define UTF8 "UTF-8"
#define WIDE "WCHAR_T"

static size_t convert(const char *to_encoding, char *to, size_t capacity, const char *encoding,
                      const void *from, size_t size)
{
    iconv_t converter = iconv_open(to_encoding, encoding);
    if ((intptr_t)converter == -1)
        return 0;
    char *unread = (char *)from;
    size_t room = capacity;
    iconv(converter, &unread, &size, &to, &room);
    iconv_close(converter);
    return capacity - room;
}

static void encode(char *to, size_t capacity, uint32_t *wide, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (wide[i] <= 0x10ffff) /* glibc lets codes beyond Unicode pass */
            wide[kept++] = wide[i];
    to[convert(UTF8, to, capacity - 1, WIDE, wide, kept * sizeof *wide)] = '\0';
}

void text_from_utf8(char *to, size_t capacity, const void *from, size_t size)
{
    uint32_t wide[TEXT_MAX_CHARACTERS] = {0};
    size_t bytes = convert(WIDE "//IGNORE", (char *)wide, sizeof wide, UTF8, from, size);
    encode(to, capacity, wide, bytes / sizeof *wide);
}

void text_from_latin1(char *to, size_t capacity, const uint8_t *from, size_t size)
{
    uint32_t wide[TEXT_MAX_CHARACTERS];
    size_t count = size < TEXT_MAX_CHARACTERS ? size : TEXT_MAX_CHARACTERS;
    for (size_t i = 0; i < count; i++)
        wide[i] = from[i];
    encode(to, capacity, wide, count);
}
