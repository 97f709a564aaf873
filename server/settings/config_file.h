/* The settings file: one JSON object whose keys are the names of the flags. */
#pragma once

#include "server/settings/assignments.h"

/* Adds what `text` says about the command's options to a list that has its path. Errors start with
 * the path and the line. */
int config_file_parse(struct assignments *list, const char *text, enum command command,
                      struct error *err);
