/* Turns libjpeg's errors, which would print and exit, into a jump. */
#pragma once

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include "base/error.h"

struct jpeg_guard {
    struct jpeg_error_mgr manager;
    jmp_buf failed;
    struct error *err;
    size_t filler_bytes; /* at the end of the data, which may be left over */
};

/* The result goes in libjpeg's `err` field. Set guard->failed before calling libjpeg. Damaged data
 * is an error too, though libjpeg itself would warn and make up pixels. */
struct jpeg_error_mgr *jpeg_guard_start(struct jpeg_guard *guard, struct error *err);
