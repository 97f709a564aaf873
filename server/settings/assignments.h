/* What one place says about the settings: the defaults, the file, the environment or the flags. */
#pragma once

#include "server/settings/invocation.h"

enum assignment_origin {
    FROM_FLAGS,
    FROM_ENVIRONMENT,
    FROM_FILE,
};

struct assignment {
    const struct option_spec *option;
    char *text;
    int line; /* in a file */
};

/* Start it as {.origin = origin}. */
struct assignments {
    enum assignment_origin origin;
    const char *path; /* of a file; borrowed */
    struct assignment *items;
    size_t count;
};

void assignments_free(struct assignments *list);

/* Copies the text. */
int assignments_add(struct assignments *list, const struct option_spec *option, struct span text,
                    int line, struct error *err);

/* The last assignment to that option, or NULL. */
const struct assignment *assignments_find(const struct assignments *list, const char *name);

/* Changes the settings as the assignments say. An error says where the bad one came from. */
int assignments_apply(const struct assignments *list, struct settings *settings, struct error *err);

/* The options' defaults, and their TILECAST_ variables. Both leave out other commands' options. */
int assignments_read_defaults(struct assignments *list, enum command command, struct error *err);
int assignments_read_environment(struct assignments *list, enum command command, struct error *err);

/* Likewise for the text of a settings file, into a list that has its path. Errors start with the
 * path and the line. */
int assignments_read_file(struct assignments *list, const char *text, enum command command,
                          struct error *err);

/* Reads the command line. It fills in all of a zeroed invocation but its settings, whose flags go
 * to the list. */
int flags_parse(struct invocation *invocation, struct assignments *list, int argc, char **argv,
                struct error *err);
