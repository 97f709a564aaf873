/* Writes --help from the table of options. */
#pragma once

#include <stdio.h>

#include "server/settings/options.h"

struct option_words {
    char usage[64];        /* -o, --output FILE */
    char description[400]; /* its help, then its choices and default */
};

/* With `name_commands`, the description starts with the commands that take it, unless the section
 * makes that plain. */
struct option_words help_describe(const struct option_spec *option, bool name_commands);

void help_print_all(FILE *out);
void help_print_command(FILE *out, enum command command);
