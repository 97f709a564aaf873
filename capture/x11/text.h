#pragma once

#include <stddef.h>

enum text_encoding {
    TEXT_UTF8,
    TEXT_LATIN1,
    TEXT_COMPOUND,
};

/* Makes a string of valid UTF-8 from as much as fits. Invalid bytes are left out. */
void text_from_x(char *to, size_t capacity, enum text_encoding encoding, const void *from,
                 size_t size);

/* UTF-8 for the caller to free, and its `size`. NULL if it cannot be done. */
char *text_of_compound(const void *from, size_t *size);
