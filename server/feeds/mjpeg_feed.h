/* JPEG pictures as the parts of a multipart body. */
#pragma once

struct mjpeg_options {
    int quality;
    const char *boundary; /* a constant text */
};

extern const struct feed_kind mjpeg_feed_kind;
