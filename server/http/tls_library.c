#include "server/http/tls_library.h"

int tls_library_load(struct error *err)
{
    (void)err;
    return 0;
}
