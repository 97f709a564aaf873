/* Random bytes for cookies, tokens and temporary names. */
#pragma once

#define SECRET_BYTES 16

struct secret {
    unsigned char bytes[SECRET_BYTES];
    char hex[2 * SECRET_BYTES + 1];
};

struct secret secret_new(void);
