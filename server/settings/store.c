#include "server/settings/store.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "server/api/ignored.h"
#include "server/api/values.h"
#include "server/settings/sites.h"

#define SECRET_MAX_BYTES 1024

static int replace_text(char **field, struct span text, struct error *err)
{
    char *copy = strndup(text.start, text.length);
    if (!copy)
        return error_no_memory(err);
    free(*field);
    *field = copy;
    return 0;
}

static int store_text(const struct option_spec *option, const char *text, char **field,
                      struct error *err)
{
    struct span value = span_trimmed(text);
    if (value.length == 0)
        return value_refuse(err, option->name, text, "a %s", option->argument);
    return replace_text(field, value, err);
}

int store_secret(const char *name, const char *text, char **out, struct error *err)
{
    struct span secret = span_trimmed(text);
    if (secret.length == 0)
        return error_set(err, FAULT_INVALID, "%s is empty, expected a secret", name);
    bool fits_header = secret.length <= SECRET_MAX_BYTES;
    for (size_t i = 0; i < secret.length; i++)
        fits_header &= !iscntrl((unsigned char)secret.start[i]);
    if (!fits_header)
        return error_set(err, FAULT_INVALID, "%s must be one line of text, of at most %d bytes",
                         name, SECRET_MAX_BYTES);
    return replace_text(out, secret, err);
}

static int store_site(const struct option_spec *option, const char *text, site_parser *parse,
                      struct text_list *list, struct error *err)
{
    char site[SITE_MAX_BYTES];
    int status = parse(option->name, text, site, err);
    if (status < 0)
        return status;
    char **items = reallocarray(list->items, list->count + 1, sizeof *items);
    if (!items)
        return error_no_memory(err);
    list->items = items;
    items[list->count] = strdup(site);
    if (!items[list->count])
        return error_no_memory(err);
    list->count++;
    return 0;
}

static void *field_of(struct settings *settings, const struct option_spec *option)
{
    return (char *)settings + option->field;
}

int store_value(struct settings *settings, const struct option_spec *option, const char *text,
                struct error *err)
{
    void *field = field_of(settings, option);
    switch (option->kind) {
    case OPTION_SWITCH:
        return value_bool(option->name, text, field, err);
    case OPTION_INT:
        return value_int(option->name, text, option->lowest, option->highest, field, err);
    case OPTION_CHOICE:
        return value_choice(option->name, text, option->choices, field, err);
    case OPTION_RATE:
        return value_positive(option->name, text, FPS_MAX, field, err);
    case OPTION_TEXT:
        return store_text(option, text, field, err);
    case OPTION_SECRET:
        return store_secret(option->name, text, field, err);
    case OPTION_ADDRESS:
        return listen_address_parse(option->name, text, field, err);
    case OPTION_SCREEN:
        return screen_size_parse(option->name, text, field, err);
    case OPTION_IGNORED:
        return ignored_add(option->name, text, field, err);
    case OPTION_HOSTS:
        return store_site(option, text, site_parse_host, field, err);
    case OPTION_ORIGINS:
        return store_site(option, text, site_parse_origin, field, err);
    case OPTION_URLS:
        return store_site(option, text, site_parse_url, field, err);
    case OPTION_ACTION:
    case OPTION_VIEW:
        break;
    }
    return 0;
}

void store_clear_list(struct settings *settings, const struct option_spec *option)
{
    if (option->kind == OPTION_IGNORED)
        memset(field_of(settings, option), 0, sizeof(struct ignored));
    else
        text_list_free(field_of(settings, option));
}
