/* What browsers may do with our replies on other origins: nothing, but for --allow-origin. */
#pragma once

#include "server/http/request.h"

/* The Content-Security-Policy, from malloc. NULL if memory runs out. */
char *origins_content_policy(const struct settings *settings);

void origins_add_headers(const struct request *request, struct MHD_Response *response);

/* For a request that changes something: FAULT_FORBIDDEN if it comes from a page that is neither
 * ours nor on an allowed origin. */
int origins_check(const struct request *request, struct error *err);
