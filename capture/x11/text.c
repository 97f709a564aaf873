#include "capture/x11/text.h"

#include <iconv.h>
#include <stdint.h>

#define MAX_CHARACTERS 256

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

/* By way of UTF-32, because glibc lets codes beyond Unicode pass from UTF-8 to UTF-8. */
void text_from_x(char *to, size_t capacity, const char *encoding, const void *from, size_t size)
{
    uint32_t wide[MAX_CHARACTERS];
    size_t wide_bytes =
        convert("UTF-32LE//IGNORE", (char *)wide, sizeof wide, encoding, from, size);
    to[convert("UTF-8", to, capacity - 1, "UTF-32LE", wide, wide_bytes)] = '\0';
}
