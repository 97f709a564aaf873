/* The settings of a server that a program starts through tilecast_server.h. */
#pragma once

#include "server/settings/settings.h"

/* `given` is as that header says. They count as flags do. The caller frees the settings, on failure
 * too. */
int library_settings_load(struct settings *out, const char *const *given, struct error *err);
