#include "server/api/secret.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct secret secret_new(void)
{
    struct secret secret;
    if (getentropy(secret.bytes, sizeof secret.bytes) < 0)
        abort(); /* it cannot fail since Linux 3.17 */
    for (size_t i = 0; i < SECRET_BYTES; i++)
        snprintf(secret.hex + 2 * i, 3, "%02x", secret.bytes[i]);
    return secret;
}

bool secret_matches(const char *secret, struct span given, char space)
{
    size_t length = strlen(secret);
    volatile size_t difference = length ^ given.length;
    for (size_t i = 0; i < given.length; i++) {
        unsigned char letter = given.start[i] == ' ' ? space : given.start[i];
        difference |= letter ^ (unsigned char)secret[i % length];
    }
    return difference == 0;
}
