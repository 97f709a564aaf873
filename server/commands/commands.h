/* The commands that need no server. Each returns 0, or a negative errno value: -EINVAL for a wrong
 * call, and -EPIPE once nobody reads its output any more. */
#pragma once

#include <errno.h>

#include "server/settings/invocation.h"

/* What diff returns past --max-pixels, and its exit status then. */
#define MISMATCH (-EDOM)
#define EXIT_MISMATCH 3

typedef int command_function(const struct invocation *call, struct error *err);

command_function command_shot;
command_function command_encode;
command_function command_decode;
command_function command_analyze;
command_function command_diff;
