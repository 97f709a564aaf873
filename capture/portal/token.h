/* The portal's restore token, with which a restart asks nothing. There is one for viewing and one
 * for control, in $XDG_STATE_HOME/tilecast. */
#pragma once

#include <stdbool.h>

#define RESTORE_TOKEN_SIZE 128

/* Empty if there is none. */
void restore_token_read(bool controls, char out[RESTORE_TOKEN_SIZE]);
/* An empty one removes it. A failure is logged. */
void restore_token_keep(bool controls, const char *token);
