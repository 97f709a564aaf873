/* The files that mk/assets.mk compiles into the program. */
#pragma once

#include <stddef.h>

struct asset_bytes {
    const char *tag; /* an ETag */
    size_t size;
    const unsigned char *data;
};

struct asset {
    const char *path; /* from www/, with a slash in front */
    struct asset_bytes plain, gzipped;
};

/* Ends with a zeroed one. */
extern const struct asset assets[];

/* openapi.json of this folder, with a terminator. */
extern const unsigned char openapi_template[];
