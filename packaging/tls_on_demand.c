/* Stands in for GnuTLS beside a static libmicrohttpd, so that only HTTPS needs it. mk/dist.mk lists
 * the functions that the library calls, as GNUTLS_FUNCTIONS. */
#include <stdlib.h>

#include "base/on_demand.h"
#include "server/http/daemon.h"

#ifndef GNUTLS_FUNCTIONS
#define GNUTLS_FUNCTIONS(X)
#endif

ON_DEMAND_LIBRARY(gnutls, "libgnutls.so.30", GNUTLS_FUNCTIONS)

/* libmicrohttpd calls these two around main. GnuTLS does the same work itself as it is loaded. */
int gnutls_global_init(void);
void gnutls_global_deinit(void);

void *(*gnutls_malloc)(size_t size) = malloc;

int gnutls_global_init(void)
{
    return 0;
}

void gnutls_global_deinit(void)
{
}

int tls_library_load(struct error *err)
{
    int status = on_demand_load(&gnutls, err);
    return status < 0 ? error_set(err, status, "--tls-cert needs GnuTLS: %s", err->text) : 0;
}
