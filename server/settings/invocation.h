/* One call of the program: its command, and the settings from flags, variables and the file. */
#pragma once

#include "server/settings/options.h"
#include "server/settings/settings.h"

struct assignments;

struct invocation {
    enum command command;
    bool command_given;
    const char *operands[COMMAND_MAX_OPERANDS]; /* borrowed from argv */
    char **program;                 /* what run runs, with its arguments: the end of argv */
    bool wants_help, wants_version; /* with either, no settings are loaded */
    struct settings settings;
};

/* A flag beats the environment, which beats the file. It overwrites a token in `argv`, so that ps
 * does not show it. The caller frees the settings, on failure too. */
int invocation_load(struct invocation *out, int argc, char **argv, struct error *err);

/* Its second half, once the command and the flags are known: loads and checks the settings. */
int invocation_settle(struct invocation *invocation, const struct assignments *flags,
                      struct error *err);
