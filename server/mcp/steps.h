/* What the tools do. The arguments have been checked against the tool's table. */
#pragma once

#include "server/mcp/tools.h"

/* These start a job. */
tool_step step_look, step_locate, step_zoom, step_act, step_wait, step_ask_windows,
    step_use_clipboard;

/* These make the result. */
tool_step step_show, step_tell_windows, step_tell_clipboard;
