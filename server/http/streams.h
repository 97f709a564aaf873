/* The routes whose replies have no known length. */
#pragma once

#include "server/http/request.h"

int streams_start_tiles(struct request *request, struct error *err);
int streams_start_mjpeg(struct request *request, struct error *err);
int streams_start_replay(struct request *request, struct error *err);
int streams_start_replay_page(struct request *request, struct error *err);

void streams_finish_tiles(struct request *request, const struct answer *answer);
void streams_finish_mjpeg(struct request *request, const struct answer *answer);
void streams_finish_replay(struct request *request, const struct answer *answer);
void streams_finish_replay_page(struct request *request, const struct answer *answer);
