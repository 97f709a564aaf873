#include "capture/text.h"

#include <iconv.h>

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <xcb-imdkit/encoding.h>

#include "base/on_demand.h"

/* These are built into glibc, so they work where none of its modules is installed. */
#define UTF8 "UTF-8"
#define WIDE "WCHAR_T"
#define TEXT_MAX_CHARACTERS 2048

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

static void text_from_latin1(char *to, size_t capacity, const uint8_t *from, size_t size)
{
    uint32_t wide[TEXT_MAX_CHARACTERS];
    size_t count = size < TEXT_MAX_CHARACTERS ? size : TEXT_MAX_CHARACTERS;
    for (size_t i = 0; i < count; i++)
        wide[i] = from[i];
    encode(to, capacity, wide, count);
}

#define ESCAPE 0x1b

#define CONVERTER_FUNCTIONS(X) X(xcb_compound_text_init) X(xcb_compound_text_to_utf8)
ON_DEMAND_LIBRARY(imdkit, "libxcb-imdkit.so.1", CONVERTER_FUNCTIONS)

int text_of_compound(char **out, const void *from, size_t *size, struct error *err)
{
    int status = on_demand_load(&imdkit, err);
    if (status < 0)
        return status;
    xcb_compound_text_init();
    *out = xcb_compound_text_to_utf8(from, *size, size);
    return *out ? 0 : error_set(err, FAULT_UNSUPPORTED, "COMPOUND_TEXT cannot be converted");
}

int text_from_x(char *to, size_t capacity, enum text_encoding encoding, const void *from,
                size_t size, struct error *err)
{
    int status = 0;
    if (encoding == TEXT_UTF8) {
        text_from_utf8(to, capacity, from, size);
    } else if (encoding == TEXT_LATIN1 || !memchr(from, ESCAPE, size)) {
        /* Compound text is Latin-1 until an escape sequence says otherwise. */
        text_from_latin1(to, capacity, from, size);
    } else {
        char *converted = NULL;
        status = text_of_compound(&converted, from, &size, err);
        text_from_utf8(to, capacity, converted ? converted : "", converted ? size : 0);
        free(converted);
    }
    return status;
}
