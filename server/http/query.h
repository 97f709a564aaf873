/* The query string of a request. */
#pragma once

#include "server/http/request.h"

/* The text of a parameter, "" if it has no value, or NULL if it is absent. */
const char *query_get(const struct request *request, const char *name);

/* Fills in the request's parameters, by its route. FAULT_INVALID for a bad value, for a misspelt
 * name, and for a view or waiting parameter that the route does not take. FAULT_FORBIDDEN for a
 * window or monitor of a confined server. */
int query_read(struct request *request, struct error *err);

/* Lists the names that the route does not take, as far as they fit, safe for a header. */
void query_list_ignored(const struct request *request, char *out, size_t capacity);

/* The query, with its "?", or an empty text. It is safe for a header. The caller frees it. */
char *query_text(const struct request *request);
