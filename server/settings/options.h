/* The commands and their options. These tables drive the flags, the environment, the settings file,
 * --help, the man page and the completion. */
#pragma once

#include "server/api/text.h"

enum command {
    COMMAND_SERVE,
    COMMAND_SHOT,
    COMMAND_ENCODE,
    COMMAND_DECODE,
    COMMAND_ANALYZE,
    COMMAND_DIFF,
    COMMAND_RUN,
    COMMAND_MCP,
    COMMAND_COUNT,
};

#define COMMAND_MAX_OPERANDS 2

struct command_spec {
    const char *name;
    const char *arguments; /* as the usage line shows them */
    int operand_count;
    const char *summary;
};

extern const struct command_spec command_specs[COMMAND_COUNT];

/* Each kind is stored in a field of struct settings that has the type named here. */
enum option_kind {
    OPTION_ACTION,    /* none: the loader itself acts on it, if anything does */
    OPTION_VIEW,      /* none: view_params_parse reads these together */
    OPTION_PARAMETER, /* that of the query parameter, whose type and limits it has */
    OPTION_SWITCH,    /* bool */
    OPTION_INT,       /* int */
    OPTION_CHOICE,    /* int */
    OPTION_RATE,      /* double */
    OPTION_TEXT,      /* char * */
    OPTION_WORDS,     /* char *, which may be empty */
    OPTION_SECRET,    /* char * */
    OPTION_ADDRESS,   /* struct listen_address */
    OPTION_SCREEN,    /* struct screen_size */
    OPTION_IGNORED,   /* struct ignored; it and the rest are lists */
    OPTION_HOSTS,     /* struct text_list, as are the rest */
    OPTION_ORIGINS,
    OPTION_URLS,
};

struct option_spec {
    const char *name;
    const char *argument; /* what stands for the value in the help; NULL if it needs none */
    const char *help;
    const char *default_text; /* the default, as a user would type it; or NULL */
    unsigned commands;        /* a bit for each enum command that takes it */
    enum option_kind kind;
    size_t field;                 /* an offset in struct settings */
    const char *parameter;        /* of an OPTION_PARAMETER: its name in a query */
    int lowest, highest;          /* of an OPTION_INT */
    const char *const *choices;   /* of an OPTION_CHOICE; of any other, for the help */
    const char *run_default_text; /* the default of run, where that is another */
    const char *section;          /* the heading that starts here, or NULL */
    char letter;                  /* its short flag, or 0 */
    bool flag_only;               /* it belongs to one call: no variable or file sets it */
    bool of_xvfb_run;             /* its flag can be abbreviated, as there */
    bool protects;                /* it keeps the screen private, so it is never silently unset */
};

/* Ends with an entry that has no name. Two entries share a name only if they share no command. */
extern const struct option_spec option_specs[];

bool option_is_for(const struct option_spec *option, enum command command);
bool option_is_list(const struct option_spec *option);

/* Whether a variable or the settings file sets it for that command. Run makes its own
 * server, so it passes over what they say of the address and the secrets of another. */
bool option_is_inherited(const struct option_spec *option, enum command command);

/* Prefers an option of `command` to one of another. NULL if no command has it. */
const struct option_spec *option_find(struct span name, enum command command);

/* The name that a mistyped one most likely meant, or NULL. */
const char *option_nearest(struct span name);
