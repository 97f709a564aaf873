/* Finds the processes at the two ends of a display's connections. */
#pragma once

#include "capture/programs/processes.h"

#define X11_SOCKET_PREFIX "/tmp/.X11-unix/X"

/* Gives the server and its clients their roles. Returns whether it has found all of the clients. */
bool connections_assign_roles(struct processes *processes);
