/* Turns SIGINT, SIGTERM and SIGHUP into a request to finish, so that a recording is closed well. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Call it once. Returns a descriptor that is readable from the first signal on. */
int interruption_catch(struct error *err);

bool interruption_came(void);

/* Before long work: cancels the deadline of an interruption. The next one ends the process. */
void interruption_forget(void);
