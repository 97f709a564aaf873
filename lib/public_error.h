#pragma once

#include <stdio.h>

#include "base/error.h"
#include "lib/tilecast.h"

/* Hands a failure's text to the library's caller, and returns `status`. */
static inline int public_status(int status, const struct error *err, struct tilecast_error *error)
{
    if (status < 0 && error)
        snprintf(error->message, sizeof error->message, "%s", err->text);
    return status;
}
