/* The files of X authorisation cookies. */
#pragma once

#include "base/error.h"
#include "server/api/secret.h"

/* Gives the display that cookie in the file, or with NULL takes its cookie out. The entries of
 * other displays stay. */
int authority_set(const char *path, int display, const struct secret *cookie, struct error *err);

/* The same for a file that others may be writing, which it locks as xauth does. */
int authority_set_shared(const char *path, int display, const struct secret *cookie,
                         struct error *err);
