/* The table of routes. docs/openapi.json describes the same ones. */
#pragma once

#include "server/http/request.h"

/* Ends with a zeroed one. The viewer's scripts and styles are not listed. */
extern const struct route routes[];

/* Sets the request's route. FAULT_NO_ROUTE if there is none, and FAULT_WRONG_METHOD if it takes
 * another method. */
int routes_find(struct request *request, struct error *err);
