#include "server/api/ignored.h"

#include "server/api/text.h"
#include "server/api/values.h"

int ignored_add(const char *name, const char *text, struct ignored *ignored, struct error *err)
{
    if (span_is(span_trimmed(text), "transparent")) {
        ignored->transparent = true;
        return 1;
    }
    if (ignored->count == IGNORED_MAX_RECTS)
        return error_set(err, FAULT_INVALID,
                         "%s is given more than %d times, which is the limit: use larger "
                         "rectangles, or a baseline with transparent parts",
                         name, IGNORED_MAX_RECTS);
    if (value_crop(name, text, &ignored->rects[ignored->count], err) < 0)
        return error_set(err, FAULT_INVALID, "%s, or transparent", err->text);
    ignored->count++;
    return 1;
}

int ignored_check_rects_only(const struct ignored *ignored, struct error *err)
{
    if (!ignored->transparent)
        return 0;
    return error_set(err, FAULT_INVALID,
                     "ignore=transparent needs a baseline, which only a diff has: give X,Y,W,H");
}
