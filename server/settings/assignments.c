#include "server/settings/assignments.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/settings/option_value.h"
#include "server/settings/urls.h"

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

void assignments_free(struct assignments *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].text);
    free(list->items);
}

int assignments_add(struct assignments *list, const struct option_spec *option, struct span text,
                    int line, struct error *err)
{
    struct assignment *grown = reallocarray(list->items, list->count + 1, sizeof *grown);
    if (!grown)
        return error_no_memory(err);
    list->items = grown;
    char *copy = strndup(text.start, text.length);
    if (!copy)
        return error_no_memory(err);
    grown[list->count++] = (struct assignment){option, copy, line};
    return 0;
}

const struct assignment *assignments_find(const struct assignments *list, const char *name)
{
    for (size_t i = list->count; i-- > 0;) {
        if (strcmp(list->items[i].option->name, name) == 0)
            return &list->items[i];
    }
    return NULL;
}

/* The message in `err` starts with the option's name. */
static int locate_error(const struct assignments *list, const struct assignment *wrong,
                        struct error *err)
{
    if (list->origin == FROM_FILE)
        return error_set(err, FAULT_INVALID, "%s:%d: %s", list->path, wrong->line, err->text);
    if (list->origin == FROM_ENVIRONMENT)
        return error_set(err, FAULT_INVALID, "%s: %s", variable_of(wrong->option).name, err->text);
    return error_set(err, FAULT_INVALID, "--%s", err->text);
}

struct view_reading {
    const struct assignments *list;
    const struct assignment *latest;
};

static const char *look_up_view(void *context, const char *name, int index)
{
    struct view_reading *reading = context;
    const struct assignment *found = assignments_find(reading->list, name);
    if (!found || index > 0 || found->option->kind != OPTION_VIEW)
        return NULL;
    reading->latest = found;
    return found->text;
}

static int apply_view(const struct assignments *list, struct settings *settings, struct error *err)
{
    struct view_reading reading = {.list = list};
    if (view_params_parse(&settings->view, look_up_view, &reading, err) < 0)
        return locate_error(list, reading.latest, err);
    return 0;
}

/* Either way of giving a secret replaces the other. */
static int clear_secret(const struct assignments *list, const char *name, const char *file_name,
                        char **secret, char **path, struct error *err)
{
    const struct assignment *given = assignments_find(list, name);
    const struct assignment *file = assignments_find(list, file_name);
    if (given && file) {
        error_set(err, FAULT_INVALID, "%s cannot go with %s: give one of them", name, file_name);
        return locate_error(list, given, err);
    }
    if (given || file) {
        free(*secret);
        free(*path);
        *secret = *path = NULL;
    }
    return 0;
}

/* A token goes only to the server that it was given with. */
static void clear_url_token(const struct assignments *list, struct settings *settings)
{
    const struct assignment *url = assignments_find(list, "url");
    if (url && settings->url && !server_url_is_same(url->text, settings->url)) {
        free(settings->url_token);
        settings->url_token = NULL;
    }
}

/* A setting that is a list is replaced as a whole. */
static int clear_replaced(const struct assignments *list, struct settings *settings,
                          struct error *err)
{
    int status =
        clear_secret(list, "token", "token-file", &settings->token, &settings->token_file, err);
    if (status == 0)
        status = clear_secret(list, "control-token", "control-token-file", &settings->control_token,
                              &settings->control_token_file, err);
    clear_url_token(list, settings);
    for (size_t i = 0; i < list->count; i++) {
        if (option_is_list(list->items[i].option))
            option_value_clear_list(settings, list->items[i].option);
    }
    return status;
}

int assignments_apply(const struct assignments *list, struct settings *settings, struct error *err)
{
    int status = clear_replaced(list, settings, err);
    for (size_t i = 0; i < list->count && status >= 0; i++) {
        const struct assignment *assignment = &list->items[i];
        status = option_value_set(settings, assignment->option, assignment->text, err);
        if (status == FAULT_INVALID)
            return locate_error(list, assignment, err);
    }
    return status < 0 ? status : apply_view(list, settings, err);
}

int assignments_read_defaults(struct assignments *list, enum command command, struct error *err)
{
    int status = 0;
    for (const struct option_spec *option = option_specs; option->name && status == 0; option++) {
        const char *default_text = command == COMMAND_RUN && option->run_default_text
                                       ? option->run_default_text
                                       : option->default_text;
        if (default_text && option_is_for(option, command))
            status = assignments_add(list, option, span_trimmed(default_text), 0, err);
    }
    return status;
}

static int add_each_item(struct assignments *list, const struct option_spec *option,
                         const char *text, struct error *err)
{
    const char *separators = option->kind == OPTION_IGNORED ? "; \t\r\n" : ", \t\r\n";
    int status = 0;
    while (status == 0 && *(text += strspn(text, separators))) {
        struct span item = {text, strcspn(text, separators)};
        status = assignments_add(list, option, item, 0, err);
        text += item.length;
    }
    return status;
}

int assignments_read_environment(struct assignments *list, enum command command, struct error *err)
{
    int status = 0;
    for (const struct option_spec *option = option_specs; option->name && status == 0; option++) {
        const char *text = getenv(variable_of(option).name);
        if (!text || !option_is_inherited(option, command))
            continue;
        struct span value = span_trimmed(text);
        if (option_is_list(option))
            status = add_each_item(list, option, text, err);
        else if (value.length > 0)
            status = assignments_add(list, option, value, 0, err);
        else if (option->protects)
            status = error_set(err, FAULT_INVALID, "%s is empty: give it a value, or unset it",
                               variable_of(option).name);
    }
    return status;
}
