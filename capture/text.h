/* Text from other programs, made safe to pass on. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TEXT_MAX_CHARACTERS 256

/* Each makes a string of valid UTF-8 from as much as fits. Invalid bytes are left out. */
void text_from_utf8(char *to, size_t capacity, const void *from, size_t size);
void text_from_latin1(char *to, size_t capacity, const uint8_t *from, size_t size);
