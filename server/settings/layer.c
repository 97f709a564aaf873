#include "server/settings/layer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/settings/server_url.h"
#include "server/settings/store.h"

struct variable {
    char name[64];
};

static struct variable variable_of(const struct option_spec *option)
{
    struct variable variable;
    snprintf(variable.name, sizeof variable.name, "TILECAST_%s", option->name);
    for (char *at = variable.name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return variable;
}

void layer_free(struct layer *layer)
{
    for (size_t i = 0; i < layer->count; i++)
        free(layer->assignments[i].text);
    free(layer->assignments);
}

int layer_add(struct layer *layer, const struct option_spec *option, struct span text, int line,
              struct error *err)
{
    struct assignment *grown = reallocarray(layer->assignments, layer->count + 1, sizeof *grown);
    if (!grown)
        return error_no_memory(err);
    layer->assignments = grown;
    char *copy = strndup(text.start, text.length);
    if (!copy)
        return error_no_memory(err);
    grown[layer->count++] = (struct assignment){option, copy, line};
    return 0;
}

const struct assignment *layer_find(const struct layer *layer, const char *name)
{
    for (size_t i = layer->count; i-- > 0;) {
        if (strcmp(layer->assignments[i].option->name, name) == 0)
            return &layer->assignments[i];
    }
    return NULL;
}

/* The message in `err` starts with the option's name. */
static int blame(const struct layer *layer, const struct assignment *culprit, struct error *err)
{
    if (layer->origin == LAYER_FILE)
        return error_set(err, FAULT_INVALID, "%s:%d: %s", layer->path, culprit->line, err->text);
    if (layer->origin == LAYER_ENVIRONMENT)
        return error_set(err, FAULT_INVALID, "%s: %s", variable_of(culprit->option).name,
                         err->text);
    return error_set(err, FAULT_INVALID, "--%s", err->text);
}

struct view_reading {
    const struct layer *layer;
    const struct assignment *latest;
};

static const char *look_up_view(void *context, const char *name)
{
    struct view_reading *reading = context;
    const struct assignment *found = layer_find(reading->layer, name);
    if (!found || found->option->kind != OPTION_VIEW)
        return NULL;
    reading->latest = found;
    return found->text;
}

static int apply_view(const struct layer *layer, struct settings *settings, struct error *err)
{
    struct view_reading reading = {.layer = layer};
    if (view_params_parse(&settings->view, look_up_view, &reading, err) < 0)
        return blame(layer, reading.latest, err);
    settings->cursor_given |= layer_find(layer, "cursor") != NULL;
    settings->gray_given |= layer_find(layer, "gray") != NULL;
    return 0;
}

/* Either way of giving a secret replaces the other. */
static int clear_secret(const struct layer *layer, const char *name, const char *file_name,
                        char **secret, char **path, struct error *err)
{
    const struct assignment *given = layer_find(layer, name);
    const struct assignment *file = layer_find(layer, file_name);
    if (given && file) {
        error_set(err, FAULT_INVALID, "%s cannot go with %s: give one of them", name, file_name);
        return blame(layer, given, err);
    }
    if (given || file) {
        free(*secret);
        free(*path);
        *secret = *path = NULL;
    }
    return 0;
}

/* A token goes only to the server that it was given with. */
static void clear_url_token(const struct layer *layer, struct settings *settings)
{
    const struct assignment *url = layer_find(layer, "url");
    if (url && settings->url && !server_url_is_same(url->text, settings->url)) {
        free(settings->url_token);
        settings->url_token = NULL;
    }
}

/* A layer replaces a whole list. */
static int clear_replaced(const struct layer *layer, struct settings *settings, struct error *err)
{
    int status =
        clear_secret(layer, "token", "token-file", &settings->token, &settings->token_file, err);
    if (status == 0)
        status = clear_secret(layer, "control-token", "control-token-file",
                              &settings->control_token, &settings->control_token_file, err);
    clear_url_token(layer, settings);
    for (size_t i = 0; i < layer->count; i++) {
        if (option_is_list(layer->assignments[i].option))
            store_clear_list(settings, layer->assignments[i].option);
    }
    return status;
}

int layer_apply(const struct layer *layer, struct settings *settings, struct error *err)
{
    int status = clear_replaced(layer, settings, err);
    for (size_t i = 0; i < layer->count && status >= 0; i++) {
        const struct assignment *assignment = &layer->assignments[i];
        status = store_value(settings, assignment->option, assignment->text, err);
        if (status == FAULT_INVALID)
            return blame(layer, assignment, err);
    }
    return status < 0 ? status : apply_view(layer, settings, err);
}

int layer_read_presets(struct layer *layer, enum command command, struct error *err)
{
    int status = 0;
    for (const struct option_spec *option = option_specs; option->name && status == 0; option++) {
        const char *preset =
            command == COMMAND_RUN && option->run_preset ? option->run_preset : option->preset;
        if (preset && option_is_for(option, command))
            status = layer_add(layer, option, span_trimmed(preset), 0, err);
    }
    return status;
}

static int add_each_item(struct layer *layer, const struct option_spec *option, const char *text,
                         struct error *err)
{
    const char *separators = option->kind == OPTION_IGNORED ? "; \t\r\n" : ", \t\r\n";
    int status = 0;
    while (status == 0 && *(text += strspn(text, separators))) {
        struct span item = {text, strcspn(text, separators)};
        status = layer_add(layer, option, item, 0, err);
        text += item.length;
    }
    return status;
}

int layer_read_environment(struct layer *layer, enum command command, struct error *err)
{
    int status = 0;
    for (const struct option_spec *option = option_specs; option->name && status == 0; option++) {
        const char *text = getenv(variable_of(option).name);
        if (!text || !option_is_inherited(option, command))
            continue;
        struct span value = span_trimmed(text);
        if (option_is_list(option))
            status = add_each_item(layer, option, text, err);
        else if (value.length > 0)
            status = layer_add(layer, option, value, 0, err);
        else if (option->protects)
            status = error_set(err, FAULT_INVALID, "%s is empty: give it a value, or unset it",
                               variable_of(option).name);
    }
    return status;
}
