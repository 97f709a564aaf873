#pragma once

#include <jansson.h>
#include <string.h>

/* json_loadb, past the byte order mark that some editors and shells write. */
static inline json_t *json_of_bytes(const void *data, size_t size, size_t flags,
                                    json_error_t *fault)
{
    static const char mark[3] = "\xef\xbb\xbf";
    size_t skipped = size >= sizeof mark && memcmp(data, mark, sizeof mark) == 0 ? sizeof mark : 0;
    return json_loadb(size ? (const char *)data + skipped : "", size - skipped, flags, fault);
}
