/* Refuses a flag that the other settings would leave without effect. Variables and files are shared
 * by many calls, so only those of their settings that confine the view are held to this. */
#pragma once

#include "server/settings/layer.h"

int conflicts_check(const struct layer *flags, enum command command,
                    const struct settings *settings, struct error *err);
