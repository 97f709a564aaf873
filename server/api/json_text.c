#include "server/api/json_text.h"

#include <resolv.h>
#include <stdlib.h>
#include <string.h>

json_t *json_of_error(const struct error *error)
{
    json_t *json = error->text[0] ? json_string(error->text) : json_null();
    if (json)
        return json;
    struct error ascii = *error;
    for (char *at = ascii.text; *at; at++) {
        if ((unsigned char)*at > '~')
            *at = '?';
    }
    return json_string(ascii.text);
}

json_t *json_of_base64(const void *data, size_t size)
{
    size_t capacity = (size + 2) / 3 * 4 + 1;
    char *text = malloc(capacity);
    int length = text ? b64_ntop(data, size, text, capacity) : -1;
    json_t *json = length < 0 ? NULL : json_stringn_nocheck(text, (size_t)length);
    free(text);
    return json;
}

bool text_is_utf8(const void *text, size_t size)
{
    json_t *valid = json_stringn(size ? text : "", size);
    json_decref(valid);
    return valid;
}

json_t *json_of_bytes(const void *data, size_t size, size_t flags, json_error_t *error)
{
    static const char mark[3] = "\xef\xbb\xbf";
    size_t skipped = size >= sizeof mark && memcmp(data, mark, sizeof mark) == 0 ? sizeof mark : 0;
    return json_loadb(size ? (const char *)data + skipped : "", size - skipped, flags, error);
}
