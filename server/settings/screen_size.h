/* The size of the screen that `run` makes: WxH or WxHxDEPTH. */
#pragma once

#include "base/error.h"

struct screen_size {
    int width, height;
    int depth; /* in bits */
};

/* As the other parsers of values. */
int screen_size_parse(const char *name, const char *text, struct screen_size *out,
                      struct error *err);
