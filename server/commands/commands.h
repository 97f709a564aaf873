/* The commands that need no server. Each returns 0, or a fault: FAULT_INVALID for a wrong
 * call, and FAULT_BROKEN_PIPE once nobody reads its output any more. */
#pragma once

#include "server/settings/invocation.h"

typedef int command_function(const struct invocation *call, struct error *err);

command_function command_shot;
command_function command_encode;
command_function command_decode;
command_function command_analyze;
command_function command_diff;
command_function command_mcp; /* in server/stdio/ */
