#include "server/settings/screen_size.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/pixels.h"
#include "server/api/text.h"
#include "server/api/values.h"

#define DEFAULT_DEPTH 24

/* 0 unless a number of at most PICTURE_MAX_SIDE comes next. */
static int take_number(struct span *rest)
{
    *rest = span_trimmed(rest->start);
    if (!isdigit((unsigned char)*rest->start))
        return 0;
    char *end;
    unsigned long number = strtoul(rest->start, &end, 10);
    *rest = span_trimmed(end);
    return number <= PICTURE_MAX_SIDE ? (int)number : 0;
}

static bool take_times(struct span *rest)
{
    return span_skip(rest, "x") || span_skip(rest, "×");
}

int screen_size_parse(const char *name, const char *text, struct screen_size *out,
                      struct error *err)
{
    struct span rest = span_of(text);
    int width = take_number(&rest);
    int height = take_times(&rest) ? take_number(&rest) : 0;
    int depth = take_times(&rest) ? take_number(&rest) : DEFAULT_DEPTH;
    if (rest.length > 0 || width == 0 || height == 0 || width * height > PICTURE_MAX_PIXELS)
        return value_refuse(err, name, text,
                            "WxH or WxHxDEPTH, such as 1920x1080, with sides of 1 to %d and at "
                            "most %d pixels",
                            PICTURE_MAX_SIDE, PICTURE_MAX_PIXELS);
    if (depth != 8 && depth != 15 && depth != 16 && depth != 24 && depth != 30)
        return value_refuse(err, name, text, "a depth of 8, 15, 16, 24 or 30");
    *out = (struct screen_size){width, height, depth};
    return 1;
}
