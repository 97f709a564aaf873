#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"

/* Prints a result on a line of its own, at once. Takes `json`, which is NULL if memory ran out. */
int json_line_print(FILE *out, json_t *json, struct error *err);
