/* Header fields that are lists, and may come on several lines, such as If-Match and Accept. */
#pragma once

#include "server/http/request.h"

/* 200, 304 or 412, by If-Match and If-None-Match. `tag` is the reply's ETag, or NULL. */
unsigned negotiate_conditions(const struct request *request, const char *tag);

/* In rising order of our preference. */
enum coding {
    CODING_IDENTITY,
    CODING_GZIP,
    CODING_ZSTD,
};

extern const char *const coding_names[];

/* The one up to `highest` that Accept-Encoding likes best. FAULT_NOT_ACCEPTABLE if it rules out
 * all. */
int negotiate_coding(const struct request *request, enum coding highest, struct error *err);

/* Whether Accept lists a media type that starts so. */
bool negotiate_names_type(const struct request *request, const char *prefix);
