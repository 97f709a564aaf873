/* For code that sets libjpeg up by itself. Other code has picture_files.h. */
#pragma once

#include "base/bytes.h"
#include "codec/jpeg_guard.h"

/* Appends the file that `compress` writes, from setting the parameters to finishing. */
int jpeg_file_compress(void (*compress)(j_compress_ptr jpeg, const void *context),
                       const void *context, struct bytes *out, struct error *err);
