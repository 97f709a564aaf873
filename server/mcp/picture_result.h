/* Makes the result of a tool from a picture of the call's `shown` view, and from what its wait saw.
 */
#pragma once

#include "server/mcp/tools.h"

/* For the answer with a PNG. One that is too large is taken again, as a JPEG. */
tool_step picture_result_show;

/* What the wait saw, and then `ending`. */
int reply_without_picture(struct tool_call *call, const char *ending);
