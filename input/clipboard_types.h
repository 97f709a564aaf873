/* What a clipboard holds, and the types under which programs offer it, on X and on Wayland alike.
 */
#pragma once

#include "base/bytes.h"
#include "base/clock.h"

#define CLIPBOARD_MAX_MB 16
#define CLIPBOARD_PNG_TYPE "image/png"
#define CLIPBOARD_NO_RANK 6

enum clipboard_format {
    CLIPBOARD_TEXT, /* UTF-8 */
    CLIPBOARD_PNG,
    CLIPBOARD_FORMAT_COUNT,
};

struct clipboard_content {
    enum clipboard_format format;
    struct bytes data;
};

/* From 0 for the type that keeps that format best, such as "UTF8_STRING", up to CLIPBOARD_NO_RANK
 * for one that does not have it. */
int clipboard_type_rank(enum clipboard_format format, const char *type);

/* Converts text of that type to UTF-8, in place. What claims to be UTF-8 already, or names no
 * charset, is left unchecked. FAULT_UNSUPPORTED if the charset is unknown, or the bytes are not of
 * it. */
int clipboard_decode(const char *type, struct bytes *text, struct error *err);

/* How long an owner may be silent. It encodes a picture only when it is asked for it. */
static inline int64_t clipboard_patience_us(enum clipboard_format format)
{
    return (format == CLIPBOARD_PNG ? 10 : 2) * US_PER_S;
}

/* Replaces what `out` holds. */
static inline int clipboard_copy(struct clipboard_content *out,
                                 const struct clipboard_content *content, struct error *err)
{
    bytes_free(&out->data);
    out->format = content->format;
    return bytes_append(&out->data, content->data.data, content->data.size, err);
}
