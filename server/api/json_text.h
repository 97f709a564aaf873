/* Outside text on its way into or out of JSON. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

/* The text as a JSON string, or null if it is empty. It may quote outside text, such as a file's
 * name: if that is not UTF-8, all but ASCII becomes '?'. */
json_t *json_of_error(const struct error *error);

/* A string of the bytes in base64. NULL if memory runs out. */
json_t *json_of_base64(const void *data, size_t size);

bool text_is_utf8(const void *text, size_t size);

/* json_loadb, past the byte order mark that some editors and shells write. */
json_t *json_of_bytes(const void *data, size_t size, size_t flags, json_error_t *error);
