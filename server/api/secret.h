/* What nobody can guess: cookies, tokens and names. */
#pragma once

#include <stddef.h>

#define SECRET_BYTES 16

struct secret {
    unsigned char bytes[SECRET_BYTES];
    char hex[2 * SECRET_BYTES + 1];
};

struct secret secret_new(void);
