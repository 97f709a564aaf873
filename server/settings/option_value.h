/* Checks the text of one option and puts the value in its field of the settings. */
#pragma once

#include "server/settings/options.h"
#include "server/settings/settings.h"

/* Appends to a list, and replaces anything else. FAULT_INVALID comes with a message that starts
 * with the option's name. */
int option_value_set(struct settings *settings, const struct option_spec *option, const char *text,
                     struct error *err);

void option_value_clear_list(struct settings *settings, const struct option_spec *option);

/* Replaces *out with a trimmed copy. No message quotes the secret. */
int option_value_set_secret(const char *name, const char *text, char **out, struct error *err);
