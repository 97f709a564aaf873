/* The viewer and the wall. */
#pragma once

#include "server/http/request.h"

bool pages_have(const char *path);

int pages_send_file(struct request *request, struct error *err);
/* From /wall/, where the page's relative links would lead astray. */
int pages_redirect_wall(struct request *request, struct error *err);
int pages_send_wall_list(struct request *request, struct error *err);
