/* /stats and /healthz. They need nothing of the loop, so they answer while a display is frozen. */
#pragma once

#include "server/http/request.h"

int status_send_stats(struct request *request, struct error *err);
int status_send_health(struct request *request, struct error *err);
