/* Keeps a command from writing one format under the name of another. */
#pragma once

#include <stdbool.h>

/* Whether an extension, with no dot and in any case, is that of a known format. Others, such as
 * "tmp" or what mktemp makes up, promise nothing. */
bool extension_names_format(const char *extension);
