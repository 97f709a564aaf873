/* PNG through libpng and JPEG through libjpeg-turbo, on host BGRX pixels. Safe from any thread. */
#pragma once

#include "base/bytes.h"
#include "base/pixels.h"

#define JPEG_DEFAULT_QUALITY 85
#define PNG_FILE_SIGNATURE_BYTES 8

/* Whether it starts as a PNG does. */
bool png_file_is_signed(const uint8_t *data, size_t size);

/* Any colour type, depth or interlace; alpha is dropped. FAULT_CORRUPT if it is no whole PNG. The
 * caller frees `out` with pixels_free. */
int png_file_read(const uint8_t *data, size_t size, struct pixels *out, struct error *err);

/* The same, with alpha in the fourth byte: 255 if the file has none. */
int png_file_read_alpha(const uint8_t *data, size_t size, struct pixels *out, struct error *err);

/* Reads the header alone, so that a picture can be refused before it takes any memory. */
int png_file_size(const uint8_t *data, size_t size, int *width, int *height, struct error *err);

/* These two append a file to `out`. With `gray` they take the blue byte alone. */
int png_file_write_best(const struct pixels *pixels, bool gray, struct bytes *out,
                        struct error *err);
int jpeg_file_write(const struct pixels *pixels, bool gray, int quality, struct bytes *out,
                    struct error *err);
