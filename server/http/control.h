/* The routes that use the mouse, the keyboard and the clipboard. */
#pragma once

#include "server/http/request.h"

#define INPUT_BODY_MAX_BYTES ((size_t)BATCH_MAX_MB << 20)
#define CLIPBOARD_BODY_MAX_BYTES ((size_t)CLIPBOARD_MAX_MB << 20)

int control_start_input(struct request *request, struct error *err);
int control_start_png(struct request *request, struct error *err);
int control_start_jpeg(struct request *request, struct error *err);

int control_start_copy(struct request *request, struct error *err);
void control_finish_copy(struct request *request, const struct answer *answer);

int control_start_paste(struct request *request, struct error *err);
void control_finish_paste(struct request *request, const struct answer *answer);
