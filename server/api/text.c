#include "server/api/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

struct span span_trimmed(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return (struct span){text, length};
}

bool span_is(struct span span, const char *word)
{
    return span_skip(&span, word) && span.length == 0;
}

bool span_skip(struct span *span, const char *prefix)
{
    size_t length = strlen(prefix);
    if (length > span->length || strncasecmp(span->start, prefix, length) != 0)
        return false;
    span->start += length;
    span->length -= length;
    return true;
}
