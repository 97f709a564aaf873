/* Collects the bodies of requests, within a limit for each and a limit for all. */
#pragma once

#include "server/http/request.h"

bool body_is_announced(const struct request *request);

/* Sets aside room for the stated length: FAULT_BODY_TOO_LARGE if it is too large, FAULT_BUSY if
 * just now. */
int body_expect(struct request *request, struct error *err);

/* Past a limit it drops the body, and sets the request's refusal. A body that keeps coming earns
 * its connection more time. */
void body_append(struct request *request, const char *data, size_t size);
void body_free(struct request *request);
