/* The routes that answer once, about the screen as it is. */
#pragma once

#include "server/http/request.h"

int pictures_start_png(struct request *request, struct error *err);
int pictures_start_jpeg(struct request *request, struct error *err);
int pictures_start_changes(struct request *request, struct error *err);
int pictures_start_diff(struct request *request, struct error *err);
int pictures_start_diff_png(struct request *request, struct error *err);
int pictures_start_histogram(struct request *request, struct error *err);
int pictures_start_segments(struct request *request, struct error *err);
int pictures_start_screen(struct request *request, struct error *err);

void pictures_finish(struct request *request, const struct answer *answer);
/* With an ETag, for an answer that the view's pixels alone decide. */
void pictures_finish_tagged(struct request *request, const struct answer *answer);
