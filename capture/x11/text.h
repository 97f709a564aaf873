#pragma once

#include <stddef.h>

#define TEXT_UTF8 "UTF-8"
#define TEXT_LATIN1 "ISO-8859-1"

/* Makes a string of valid UTF-8 from as much as fits. Invalid bytes are left out. */
void text_from_x(char *to, size_t capacity, const char *encoding, const void *from, size_t size);
