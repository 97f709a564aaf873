/* The Model Context Protocol over HTTP. */
#pragma once

#include "server/http/request.h"
#include "server/mcp/exchange.h"

int mcp_route_start(struct request *request, struct error *err);
/* For a job that has failed too. */
void mcp_route_continue(struct request *request, const struct answer *answer);
