/* The figures of /stats in Prometheus's text format. */
#pragma once

#include "server/http/request.h"

int metrics_send(struct request *request, struct error *err);
