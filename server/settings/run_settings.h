/* The settings of `tilecast run` that follow from several others. */
#pragma once

#include "server/settings/assignments.h"

int run_settings_prepare(struct settings *settings, const struct assignments *flags,
                         struct error *err);
