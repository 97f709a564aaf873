/* MCP hosts start a server with only HOME, PATH and a few other variables. This takes back, from
 * the host's own environment, those that say where the screen is, and tilecast's settings. */
#pragma once

void host_environment_restore(void);
