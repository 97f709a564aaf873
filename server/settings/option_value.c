#include "server/settings/option_value.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "server/api/parameters.h"
#include "server/api/values.h"
#include "server/settings/urls.h"

#define SECRET_MAX_BYTES 1024
#define DEFAULT_DEPTH 24

static int replace_text(char **field, struct span text, struct error *err)
{
    char *copy = strndup(text.start, text.length);
    if (!copy)
        return error_no_memory(err);
    free(*field);
    *field = copy;
    return 0;
}

int option_value_set_secret(const char *name, const char *text, char **out, struct error *err)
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

static int add_url(const struct option_spec *option, const char *text, url_parser *parse,
                   struct text_list *list, struct error *err)
{
    char url[URL_MAX_BYTES];
    int status = parse(option->name, text, url, err);
    return status < 0 ? status : text_list_add(list, url, err);
}

/* 0 unless a number of at most PICTURE_MAX_SIDE comes next. */
static int take_number(struct span *rest)
{
    *rest = span_trimmed(rest->start);
    if (!isdigit((unsigned char)*rest->start))
        return 0;
    char *end;
    unsigned long number = strtoul(rest->start, &end, 10);
    *rest = span_trimmed(end);
    return number <= PICTURE_MAX_SIDE ? (int)number : 0;
}

static bool take_times(struct span *rest)
{
    return span_skip(rest, "x") || span_skip(rest, "×");
}

/* WxH or WxHxDEPTH. */
static int screen_size_parse(const char *name, const char *text, struct screen_size *out,
                             struct error *err)
{
    struct span rest = span_of(text);
    int width = take_number(&rest);
    int height = take_times(&rest) ? take_number(&rest) : 0;
    int depth = take_times(&rest) ? take_number(&rest) : DEFAULT_DEPTH;
    if (rest.length > 0 || width == 0 || height == 0 || width * height > PICTURE_MAX_PIXELS)
        return value_refuse(err, name, text,
                            "WxH or WxHxDEPTH, such as 1920x1080, with sides of 1 to %d and at "
                            "most %d pixels",
                            PICTURE_MAX_SIDE, PICTURE_MAX_PIXELS);
    if (depth != 8 && depth != 15 && depth != 16 && depth != 24 && depth != 30)
        return value_refuse(err, name, text, "a depth of 8, 15, 16, 24 or 30");
    *out = (struct screen_size){width, height, depth};
    return 1;
}

static void *field_of(struct settings *settings, const struct option_spec *option)
{
    return (char *)settings + option->field;
}

int option_value_set(struct settings *settings, const struct option_spec *option, const char *text,
                     struct error *err)
{
    void *field = field_of(settings, option);
    switch (option->kind) {
    case OPTION_PARAMETER:
        return field_read_text(field_find(parameter_table, option->parameter), option->name, text,
                               field, err);
    case OPTION_SWITCH:
        return value_bool(option->name, text, field, err);
    case OPTION_INT:
        return value_int(option->name, text, option->lowest, option->highest, field, err);
    case OPTION_CHOICE:
        return value_choice(option->name, text, option->choices, field, err);
    case OPTION_RATE:
        return value_positive(option->name, text, FPS_MAX, field, err);
    case OPTION_TEXT:
        return span_trimmed(text).length
                   ? replace_text(field, span_trimmed(text), err)
                   : value_refuse(err, option->name, text, "a %s", option->argument);
    case OPTION_WORDS:
        return replace_text(field, span_of(text), err);
    case OPTION_SECRET:
        return option_value_set_secret(option->name, text, field, err);
    case OPTION_ADDRESS:
        return listen_address_parse(option->name, text, field, err);
    case OPTION_SCREEN:
        return screen_size_parse(option->name, text, field, err);
    case OPTION_IGNORED:
        return value_ignored(option->name, text, field, err);
    case OPTION_HOSTS:
        return add_url(option, text, url_parse_host, field, err);
    case OPTION_ORIGINS:
        return add_url(option, text, url_parse_origin, field, err);
    case OPTION_URLS:
        return add_url(option, text, url_parse_link, field, err);
    case OPTION_ACTION:
    case OPTION_VIEW:
        break;
    }
    return 0;
}

void option_value_clear_list(struct settings *settings, const struct option_spec *option)
{
    if (option->kind == OPTION_IGNORED)
        memset(field_of(settings, option), 0, sizeof(struct ignored));
    else
        text_list_free(field_of(settings, option));
}
