#include "capture/x11/text.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xcb-imdkit/encoding.h>

#include "base/log.h"
#include "base/on_demand.h"
#include "capture/text.h"

#define ESCAPE 0x1b

#define CONVERTER_FUNCTIONS(X) X(xcb_compound_text_init) X(xcb_compound_text_to_utf8)
ON_DEMAND_LIBRARY(imdkit, "libxcb-imdkit.so.1", CONVERTER_FUNCTIONS)

char *text_of_compound(const void *from, size_t *size)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    struct error err;
    if (on_demand_load(&imdkit, &err) < 0) {
        if (!atomic_flag_test_and_set(&told))
            log_line("warning: COMPOUND_TEXT cannot be read, so such titles are empty: %s",
                     err.text);
        return NULL;
    }
    xcb_compound_text_init();
    return xcb_compound_text_to_utf8(from, *size, size);
}

void text_from_x(char *to, size_t capacity, enum text_encoding encoding, const void *from,
                 size_t size)
{
    if (encoding == TEXT_UTF8) {
        text_from_utf8(to, capacity, from, size);
    } else if (encoding == TEXT_LATIN1 || !memchr(from, ESCAPE, size)) {
        /* Compound text is Latin-1 until an escape sequence says otherwise. */
        text_from_latin1(to, capacity, from, size);
    } else {
        char *converted = text_of_compound(from, &size);
        text_from_utf8(to, capacity, converted ? converted : "", converted ? size : 0);
        free(converted);
    }
}
