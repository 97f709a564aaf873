#pragma once

#include "base/error.h"

/* Makes libmicrohttpd's TLS library ready for use. `make dist` links packaging/tls_on_demand.c in
 * place of this folder's, which has nothing to do. */
int tls_library_load(struct error *err);
