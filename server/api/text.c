#include "server/api/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/portable.h"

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

static bool is_same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The optimal string alignment distance, of whose matrix three rows are kept. */
int span_count_typos(struct span typed, struct span meant)
{
    int rows[3][TYPO_MAX_LENGTH + 1] = {0};
    for (size_t i = 0; i <= meant.length; i++) {
        int *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= typed.length; j++) {
            if (i == 0 || j == 0) {
                row[j] = (int)(i + j);
                continue;
            }
            const char *a = &meant.start[i - 1], *b = &typed.start[j - 1];
            row[j] =
                min_int(above[j - 1] + !is_same_letter(*a, *b), min_int(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && is_same_letter(a[-1], *b) && is_same_letter(*a, b[-1]))
                row[j] = min_int(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[meant.length % 3][typed.length];
}

void text_append(char *text, size_t capacity, const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, capacity - length, format, arguments);
    va_end(arguments);
}

struct phrase text_of_choices(const char *const *choices)
{
    struct phrase phrase = {""};
    for (int i = 0; choices[i]; i++) {
        const char *joint = choices[i + 1] ? ", " : " or ";
        text_append(phrase.text, sizeof phrase.text, "%s%s", i ? joint : "", choices[i]);
    }
    return phrase;
}
