/* POST /mark. */
#pragma once

#include "server/http/request.h"

/* With room for what an editor or `echo` puts around the text. */
#define MARK_BODY_MAX_BYTES 4096

int marks_start(struct request *request, struct error *err);
void marks_finish(struct request *request, const struct answer *answer);
