/* A GPU's JPEG decoder shows damaged data without complaint, so the data is checked first. Counting
 * its blocks takes a fraction of the time of decoding them. */
#pragma once

#include "base/portable.h"
#include "codec/jpeg_guard.h"

/* Call it right after jpeg_read_header. True for a baseline colour file, of a common subsampling,
 * whose one scan holds exactly its blocks. */
bool jpeg_scan_is_sound(const struct jpeg_decompress_struct *jpeg);
