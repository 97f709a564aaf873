/* Text from other programs, made safe to pass on. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum text_encoding {
    TEXT_UTF8,
    TEXT_LATIN1,
    TEXT_COMPOUND,
};

/* These make a string of valid UTF-8 from as much as fits. Invalid bytes are left out. After a
 * fault of text_of_compound, the string is empty. */
void text_from_utf8(char *to, size_t capacity, const void *from, size_t size);
int text_from_x(char *to, size_t capacity, enum text_encoding encoding, const void *from,
                size_t size, struct error *err);

/* Gives UTF-8 for the caller to free, and its `size`. FAULT_NO_LIBRARY without the converter. */
int text_of_compound(char **out, const void *from, size_t *size, struct error *err);
