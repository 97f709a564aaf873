/* The tools that answer with text. Their arguments have been checked. */
#pragma once

#include "server/mcp/tools.h"

tool_step tool_windows, tool_clipboard;
