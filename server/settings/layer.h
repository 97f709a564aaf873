/* What one place says about the settings: the defaults, the file, the environment or the flags. */
#pragma once

#include "server/settings/options.h"
#include "server/settings/settings.h"

enum layer_origin {
    LAYER_FLAGS,
    LAYER_ENVIRONMENT,
    LAYER_FILE,
};

struct assignment {
    const struct option_spec *option;
    char *text;
    int line; /* in a file */
};

/* Start it as {.origin = origin}. */
struct layer {
    enum layer_origin origin;
    const char *path; /* of a file; borrowed */
    struct assignment *assignments;
    size_t count;
};

void layer_free(struct layer *layer);

/* Copies the text. */
int layer_add(struct layer *layer, const struct option_spec *option, struct span text, int line,
              struct error *err);

/* The last assignment to that option, or NULL. */
const struct assignment *layer_find(const struct layer *layer, const char *name);

/* Lays the assignments over the settings. An error says where the bad one came from. */
int layer_apply(const struct layer *layer, struct settings *settings, struct error *err);

/* The options' defaults, and their TILECAST_ variables. Both leave out other commands' options. */
int layer_read_presets(struct layer *layer, enum command command, struct error *err);
int layer_read_environment(struct layer *layer, enum command command, struct error *err);
