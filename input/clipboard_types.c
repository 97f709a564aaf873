#include "input/clipboard_types.h"

#include <iconv.h>
#include <stdio.h>
#include <string.h>

#define MAX_GROWTH 4 /* bytes of UTF-8 for each byte of any charset */

struct charset {
    char name[41]; /* MIME's limit */
};

/* The name is empty if the type gives none. */
static struct charset charset_of(const char *type)
{
    struct charset charset = {""};
    const char *parameter = strcasestr(type, "charset=");
    if (strcmp(type, "STRING") == 0)
        return (struct charset){"ISO-8859-1"};
    if (parameter) {
        const char *name = parameter + strlen("charset=");
        name += *name == '"';
        snprintf(charset.name, sizeof charset.name, "%.*s", (int)strcspn(name, "\"; /"), name);
    }
    return charset;
}

int clipboard_type_rank(enum clipboard_format format, const char *type)
{
    if (format == CLIPBOARD_PNG)
        return strcasecmp(type, CLIPBOARD_PNG_TYPE) == 0 ? 0 : CLIPBOARD_NO_RANK;
    if (strcmp(type, "UTF8_STRING") == 0)
        return 0;
    if (strcmp(type, "COMPOUND_TEXT") == 0)
        return 1;
    if (strcmp(type, "STRING") == 0)
        return 3;
    if (strcmp(type, "TEXT") == 0)
        return 5;
    if (strcspn(type, "; ") != strlen("text/plain") ||
        strncasecmp(type, "text/plain", strlen("text/plain")) != 0)
        return CLIPBOARD_NO_RANK;
    struct charset charset = charset_of(type);
    return strcasecmp(charset.name, "UTF-8") == 0 ? 0 : charset.name[0] ? 2 : 4;
}

int clipboard_decode(const char *type, struct bytes *text, struct error *err)
{
    struct charset charset = charset_of(type);
    if (!charset.name[0] || strcasecmp(charset.name, "UTF-8") == 0 || text->size == 0)
        return 0;
    iconv_t converter = iconv_open("UTF-8", charset.name);
    if ((intptr_t)converter == -1)
        return error_set(err, FAULT_UNSUPPORTED,
                         "the clipboard's text is in %s, which is unknown here", charset.name);
    struct bytes utf8 = {0};
    int status = bytes_reserve(&utf8, MAX_GROWTH * text->size, err);
    char *unread = (char *)text->data, *unwritten = (char *)utf8.data;
    size_t room = utf8.capacity;
    if (status == 0 && iconv(converter, &unread, &text->size, &unwritten, &room) == (size_t)-1)
        status = error_set(err, FAULT_UNSUPPORTED,
                           "the clipboard's text claims to be %s, and is not", charset.name);
    /* A converter may hold a letter back, in case an accent follows. */
    iconv(converter, NULL, NULL, &unwritten, &room);
    iconv_close(converter);
    utf8.size = utf8.capacity - room;
    bytes_free(text);
    *text = utf8;
    return status;
}
