/* The types under which a program offers text, on X and on Wayland alike. */
#pragma once

#include "base/bytes.h"

#define CLIPBOARD_NOT_TEXT 6

/* From 0 for the type that keeps text best, such as "UTF8_STRING", up to CLIPBOARD_NOT_TEXT. */
int clipboard_type_rank(const char *type);

/* Converts text of that type to UTF-8, in place. What claims to be UTF-8 already, or names no
 * charset, is left unchecked. FAULT_UNSUPPORTED if the charset is unknown, or the bytes are not of
 * it. */
int clipboard_decode(const char *type, struct bytes *text, struct error *err);

/* Replaces what `out` holds. */
static inline int clipboard_copy(struct bytes *out, const struct bytes *text, struct error *err)
{
    bytes_free(out);
    return bytes_append(out, text->data, text->size, err);
}
