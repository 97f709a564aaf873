/* The tools that answer with a picture. Their arguments have been checked. */
#pragma once

#include "server/mcp/tools.h"

tool_step tool_screenshot, tool_zoom, tool_wait;

/* The one action that the tool is named for, and a list of any. */
tool_step tool_action, tool_actions;
