/* Parses the values of flags and query parameters, as people type them: in any case, and with
 * spaces around them.
 *
 * Each returns 1 with the value in *out, or FAULT_INVALID and a message that starts with `name`. */
#pragma once

#include "base/error.h"
#include "codec/format.h"
#include "lib/baseline.h"

/* An empty text is true, as in `--gray` and `?gray`. */
int value_bool(const char *name, const char *text, bool *out, struct error *err);

int value_int(const char *name, const char *text, int lowest, int highest, int *out,
              struct error *err);

/* Any unsigned 64-bit number, such as a sequence number. */
int value_u64(const char *name, const char *text, uint64_t *out, struct error *err);

/* A decimal number above 0, such as 0.5. */
int value_positive(const char *name, const char *text, double highest, double *out,
                   struct error *err);

/* Seconds since 1970, as X-Frame-Time has them. */
int value_time(const char *name, const char *text, int64_t *out_us, struct error *err);

/* The index in `choices`, which ends with NULL. */
int value_choice(const char *name, const char *text, const char *const *choices, int *out,
                 struct error *err);

/* X,Y,W,H. It is never empty, and its far edges fit an int. */
int value_crop(const char *name, const char *text, struct rect *out, struct error *err);

/* Adds X,Y,W,H or "transparent". */
int value_ignored(const char *name, const char *text, struct ignored *out, struct error *err);

/* The first codec that we know in a list with commas, since a later client may list more. An empty
 * list gives 0, and leaves *out as it is. */
int value_codecs(const char *name, const char *text, enum draft_codec *out, struct error *err);

/* Hexadecimal after 0x, or else decimal. It is never 0. */
int value_window(const char *name, const char *text, uint32_t *out, struct error *err);

/* A copy without the spaces around it. It is never empty. */
int value_text(const char *name, const char *text, char *out, size_t capacity, struct error *err);

/* The refusal that all of these give: NAME is "TEXT", expected ... It quotes ASCII alone, and only
 * the start of a long text, so the message is safe in JSON and in a header. */
int value_refuse(struct error *err, const char *name, const char *text, const char *expected, ...)
    __attribute__((format(printf, 4, 5)));
