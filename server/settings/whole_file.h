/* Reads a file into memory. A path of - is standard input. */
#pragma once

#include "base/bytes.h"

/* Fills an empty `out`, which the caller frees, on failure too. FAULT_TOO_LARGE past `limit`. */
int whole_file_read(const char *path, size_t limit, struct bytes *out, struct error *err);

/* The contents as a string for the caller to free, without a UTF-8 byte-order mark. */
int whole_file_text(const char *path, char **out, struct error *err);
