/* JPEG pictures as the parts of a multipart body. */
#pragma once

#include <stdbool.h>

struct mjpeg_options {
    int quality;
    const char *boundary; /* a constant text */
    bool lengths;         /* whether parts have a Content-Length */
};

extern const struct feed_kind mjpeg_feed_kind;
