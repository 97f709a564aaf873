#include "server/api/json_text.h"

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

bool text_is_utf8(const void *text, size_t size)
{
    json_t *valid = json_stringn(size ? text : "", size);
    json_decref(valid);
    return valid;
}
