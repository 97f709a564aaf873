/* What a stream's client says of its link: in its query, and later in receipts. */
#pragma once

#include "server/http/request.h"

#define RECEIPT_BODY_MAX_BYTES 8192

/* Gives the request a bandwidth estimator, if it asks for anything that needs one. */
int pacing_start(struct request *request, struct draft_options *drafts, struct error *err);
/* At the request's end. */
void pacing_end(struct request *request);

int pacing_take_receipt(struct request *request, struct error *err);
