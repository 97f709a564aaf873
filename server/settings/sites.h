/* Host names, origins and URLs. They end up in headers and pages, so they are checked closely, and
 * put in the form that a browser sends. */
#pragma once

#include "base/error.h"

#define SITE_MAX_BYTES 2048

/* As the parsers of values.h, but `text` is never NULL. */
typedef int site_parser(const char *name, const char *text, char out[SITE_MAX_BYTES],
                        struct error *err);

/* Lower case, with no port. */
site_parser site_parse_host;

/* Lower case, with no path and no default port. */
site_parser site_parse_origin;

/* An http or https URL, or a path that starts with / or ./ or ../. It may carry a token. */
site_parser site_parse_url;
