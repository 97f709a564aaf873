/* The settings file: one JSON object whose keys are the names of the flags. */
#pragma once

#include "server/settings/layer.h"

/* Adds what `text` says about the command's options to a layer that has its path. Errors start with
 * the path and the line. */
int config_file_parse(struct layer *layer, const char *text, enum command command,
                      struct error *err);
