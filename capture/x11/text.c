#include "capture/x11/text.h"

#include <iconv.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <xcb-imdkit/encoding.h>

#include "base/log.h"
#include "base/on_demand.h"

#define MAX_CHARACTERS 256
#define ESCAPE 0x1b

#define CONVERTER_FUNCTIONS(X) X(xcb_compound_text_init) X(xcb_compound_text_to_utf8)
ON_DEMAND_LIBRARY(imdkit, "libxcb-imdkit.so.1", CONVERTER_FUNCTIONS)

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

/* NULL if it cannot be done. */
static char *utf8_of_compound(const void *from, size_t *size)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    struct error err;
    if (on_demand_load(&imdkit, &err) < 0) {
        if (!atomic_flag_test_and_set(&told))
            log_line("warning: titles in COMPOUND_TEXT are left empty: %s", err.text);
        return NULL;
    }
    xcb_compound_text_init();
    return xcb_compound_text_to_utf8(from, *size, size);
}

/* Returns the number of characters. */
static size_t decode(uint32_t wide[MAX_CHARACTERS], enum text_encoding encoding, const void *from,
                     size_t size)
{
    /* Compound text is Latin-1 until an escape sequence says otherwise. */
    if (encoding == TEXT_LATIN1 || (encoding == TEXT_COMPOUND && !memchr(from, ESCAPE, size))) {
        size_t count = size < MAX_CHARACTERS ? size : MAX_CHARACTERS;
        for (size_t i = 0; i < count; i++)
            wide[i] = ((const uint8_t *)from)[i];
        return count;
    }
    char *converted = NULL;
    if (encoding == TEXT_COMPOUND)
        from = converted = utf8_of_compound(from, &size);
    size_t capacity = MAX_CHARACTERS * sizeof *wide;
    size_t bytes = from ? convert(WIDE "//IGNORE", (char *)wide, capacity, UTF8, from, size) : 0;
    free(converted);
    return bytes / sizeof *wide;
}

void text_from_x(char *to, size_t capacity, enum text_encoding encoding, const void *from,
                 size_t size)
{
    uint32_t wide[MAX_CHARACTERS];
    size_t count = decode(wide, encoding, from, size), kept = 0;
    for (size_t i = 0; i < count; i++)
        if (wide[i] <= 0x10ffff) /* glibc lets codes beyond Unicode pass */
            wide[kept++] = wide[i];
    to[convert(UTF8, to, capacity - 1, WIDE, wide, kept * sizeof *wide)] = '\0';
}
