/* Text from other programs, made safe to pass on. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TEXT_MAX_CHARACTERS 256

/* Each makes a string of valid UTF-8 from as much as fits. Invalid bytes are left out. */
void text_from_utf8(char *to, size_t capacity, const void *from, size_t size);
void text_from_latin1(char *to, size_t capacity, const uint8_t *from, size_t size);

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
