#include "server/api/values.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "server/api/text.h"

#define QUOTED_MAX 60

/* Far past any screen, and small enough that sums of a few of them fit an int. */
#define CROP_MAX 100000000

int value_refuse(struct error *err, const char *name, const char *text, const char *expected, ...)
{
    char quoted[QUOTED_MAX + 1];
    size_t length = 0;
    for (; text[length] && length < QUOTED_MAX; length++) {
        unsigned char letter = (unsigned char)text[length];
        quoted[length] = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
    }
    quoted[length] = '\0';

    char wanted[256];
    va_list arguments;
    va_start(arguments, expected);
    vsnprintf(wanted, sizeof wanted, expected, arguments);
    va_end(arguments);
    return error_set(err, FAULT_INVALID, "%s is \"%s%s\", expected %s", name, quoted,
                     text[length] ? "..." : "", wanted);
}

static bool is_blank(const char *text)
{
    return span_trimmed(text).length == 0;
}

/* Reads a number within the range, and steps past it and the spaces after it. */
static bool take_int(const char **at, int lowest, int highest, int *out)
{
    char *end;
    long long number = strtoll(*at, &end, 10);
    if (end == *at || number < lowest || number > highest)
        return false;
    *at = span_trimmed(end).start;
    *out = (int)number;
    return true;
}

static bool read_unsigned(const char *text, int base, uint64_t *out)
{
    text = span_trimmed(text).start;
    if (!isdigit((unsigned char)*text)) /* strtoull would take "-1" */
        return false;
    char *end;
    errno = 0;
    *out = strtoull(text, &end, base);
    return errno == 0 && is_blank(end);
}

int value_bool(const char *name, const char *text, bool *out, struct error *err)
{
    static const char *const false_then_true[] = {"0",   "1",   "false", "true", "no",
                                                  "yes", "off", "on",    NULL};
    int index = 1;
    if (!is_blank(text) && value_choice(name, text, false_then_true, &index, err) < 0)
        return value_refuse(err, name, text, "1 or 0 (or true, false, yes, no, on, off)");
    *out = index % 2;
    return 1;
}

int value_int(const char *name, const char *text, int lowest, int highest, int *out,
              struct error *err)
{
    const char *at = text;
    int number;
    if (!take_int(&at, lowest, highest, &number) || *at)
        return value_refuse(err, name, text, "a whole number from %d to %d", lowest, highest);
    *out = number;
    return 1;
}

int value_u64(const char *name, const char *text, uint64_t *out, struct error *err)
{
    uint64_t number;
    if (!read_unsigned(text, 10, &number))
        return value_refuse(err, name, text, "a whole number from 0 to 2^64 - 1");
    *out = number;
    return 1;
}

int value_positive(const char *name, const char *text, double highest, double *out,
                   struct error *err)
{
    /* Keeps the reciprocal, in microseconds, well within 64 bits. */
    const double lowest = 1e-6;
    char *end;
    double number = strtod(text, &end);
    bool decimal = !strpbrk(text, "xX");
    if (!decimal || !is_blank(end) || !(number > 0 && number <= highest))
        return value_refuse(err, name, text, "a number above 0 and at most %.10g, such as 0.5",
                            highest);
    *out = number < lowest ? lowest : number;
    return 1;
}

int value_time(const char *name, const char *text, int64_t *out_us, struct error *err)
{
    /* Up to here a double tells one microsecond from the next. */
    const double highest = 4e9;
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || strpbrk(text, "xX") || !is_blank(end) ||
        !(seconds >= 0 && seconds <= highest))
        return value_refuse(err, name, text, "seconds since 1970, such as 1798230071.25");
    *out_us = llround(seconds * US_PER_S);
    return 1;
}

int value_choice(const char *name, const char *text, const char *const *choices, int *out,
                 struct error *err)
{
    for (int i = 0; choices[i]; i++) {
        if (span_is(span_trimmed(text), choices[i])) {
            *out = i;
            return 1;
        }
    }
    return value_refuse(err, name, text, "%s", text_of_choices(choices).text);
}

int value_crop(const char *name, const char *text, struct rect *out, struct error *err)
{
    const char *at = text;
    struct rect crop;
    bool good = take_int(&at, -CROP_MAX, CROP_MAX, &crop.x) && *at++ == ',' &&
                take_int(&at, -CROP_MAX, CROP_MAX, &crop.y) && *at++ == ',' &&
                take_int(&at, 1, CROP_MAX, &crop.width) && *at++ == ',' &&
                take_int(&at, 1, CROP_MAX, &crop.height) && !*at;
    if (!good)
        return value_refuse(err, name, text,
                            "X,Y,W,H in whole pixels with W and H above 0, such as 0,0,640,480");
    *out = crop;
    return 1;
}

int value_ignored(const char *name, const char *text, struct ignored *out, struct error *err)
{
    if (span_is(span_trimmed(text), "transparent")) {
        out->transparent = true;
        return 1;
    }
    if (out->count == IGNORED_MAX_RECTS)
        return error_set(err, FAULT_INVALID,
                         "%s is given more than %d times, which is the limit: use larger "
                         "rectangles, or a baseline with transparent parts",
                         name, IGNORED_MAX_RECTS);
    if (value_crop(name, text, &out->rects[out->count], err) < 0)
        return error_set(err, FAULT_INVALID, "%s, or transparent", err->text);
    out->count++;
    return 1;
}

int value_codecs(const char *name, const char *text, enum draft_codec *out, struct error *err)
{
    static const char *const names[] = {
        [DRAFT_NONE] = "none", [DRAFT_VP8] = "vp8", [DRAFT_JPEG] = "jpeg"};
    if (!text[strspn(text, ", ")])
        return 0;
    for (const char *at = text; *(at += strspn(at, ", ")); at += strcspn(at, ", ")) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            if (span_is((struct span){at, strcspn(at, ", ")}, names[i])) {
                *out = (enum draft_codec)i;
                return 1;
            }
        }
    }
    return value_refuse(err, name, text, "vp8, jpeg, both with a comma, or none");
}

int value_window(const char *name, const char *text, uint32_t *out, struct error *err)
{
    struct span digits = span_trimmed(text);
    uint64_t id;
    if (!read_unsigned(text, span_skip(&digits, "0x") ? 16 : 10, &id) || id == 0 || id > UINT32_MAX)
        return value_refuse(err, name, text, "a window id, such as 0x400002 or 4194306");
    *out = (uint32_t)id;
    return 1;
}

int value_text(const char *name, const char *text, char *out, size_t capacity, struct error *err)
{
    struct span span = span_trimmed(text);
    if (span.length == 0 || span.length >= capacity)
        return value_refuse(err, name, text, "1 to %zu characters", capacity - 1);
    memcpy(out, span.start, span.length);
    out[span.length] = '\0';
    return 1;
}
