#include "server/api/secret.h"

#include <stdio.h>
#include <stdlib.h>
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
