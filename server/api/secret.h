/* Random bytes for cookies, tokens and temporary names, and how to compare them. */
#pragma once

#include "server/api/text.h"

#define SECRET_BYTES 16

struct secret {
    unsigned char bytes[SECRET_BYTES];
    char hex[2 * SECRET_BYTES + 1];
};

struct secret secret_new(void);

/* Its time depends on the length of `given` alone. In a query, a "+" that was not escaped has
 * become a space, so `space` says what one stands for. The secret must not be empty. */
bool secret_matches(const char *secret, struct span given, char space);
