/* Reads and checks a JSON array of actions. Free the batch on failure too. */
#pragma once

#include <jansson.h>

#include "input/batch.h"

int batch_from_json(struct batch *out, const json_t *actions, struct error *err);
int batch_from_text(struct batch *out, const char *text, size_t size, struct error *err);
