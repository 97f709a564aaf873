/* `tilecast mcp`: the Model Context Protocol on standard input and output, a message to a line. */
#pragma once

#include "server/commands/commands.h"

command_function command_mcp;
