/* The settings file: one JSON object whose keys are the names of the flags. */
#include "server/settings/assignments.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

/* jansson keeps no positions, so once it has accepted the whole text, the members are read again
 * one by one, counting lines. */
struct reader {
    struct assignments *list;
    enum command command;
    const char *at, *end;
    int line;
    struct assignments keys; /* those met so far, whichever command they are for */
};

static void advance(struct reader *reader, size_t count)
{
    for (; count > 0; count--)
        reader->line += *reader->at++ == '\n';
}

static void skip_punctuation(struct reader *reader, const char *marks)
{
    advance(reader, (size_t)(span_trimmed(reader->at).start - reader->at));
    advance(reader, strspn(reader->at, marks));
    advance(reader, strspn(reader->at, " \t\r\n"));
}

static json_t *take_json(struct reader *reader)
{
    json_error_t where;
    json_t *json = json_loadb(reader->at, (size_t)(reader->end - reader->at),
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &where);
    if (json)
        advance(reader, (size_t)where.position);
    return json;
}

static int add_value(struct assignments *list, const struct option_spec *option,
                     const json_t *value, int line, struct error *err)
{
    char number[32];
    const char *text = json_string_value(value);
    if (json_is_number(value) && option->kind != OPTION_SECRET) {
        snprintf(number, sizeof number, "%.15g", json_number_value(value));
        text = number;
    } else if (json_is_boolean(value) && !option->argument) {
        text = json_is_true(value) ? "true" : "false";
    }
    /* An empty text would turn a switch on. */
    if (text && (option->argument || span_trimmed(text).length > 0))
        return assignments_add(list, option, span_of(text), line, err);
    if (!option->argument)
        return error_set(err, FAULT_INVALID, "%s:%d: %s must be true or false", list->path, line,
                         option->name);
    return error_set(err, FAULT_INVALID, "%s:%d: %s must be written as \"%s\"%s", list->path, line,
                     option->name, option->argument,
                     option_is_list(option) ? " or a list of those" : "");
}

static int add_values(struct assignments *list, const struct option_spec *option,
                      const json_t *value, int line, struct error *err)
{
    if (!option_is_list(option) || !json_is_array(value))
        return add_value(list, option, value, line, err);
    int status = 0;
    for (size_t i = 0; i < json_array_size(value) && status == 0; i++)
        status = add_value(list, option, json_array_get(value, i), line, err);
    return status;
}

static int refuse_key(const char *path, int line, const char *key, struct error *err)
{
    const char *nearest = option_nearest(span_trimmed(key));
    if (nearest)
        return error_set(err, FAULT_INVALID, "%s:%d: unknown key \"%.60s\"; did you mean \"%s\"?",
                         path, line, key, nearest);
    return error_set(err, FAULT_INVALID,
                     "%s:%d: unknown key \"%.60s\"; tilecast --help lists the settings", path, line,
                     key);
}

static int add_member(struct reader *reader, const char *key, const json_t *value, int line,
                      struct error *err)
{
    const char *path = reader->list->path;
    const struct option_spec *option = option_find(span_trimmed(key), COMMAND_SERVE);
    if (!option)
        return refuse_key(path, line, key, err);
    if (option->flag_only || option->kind == OPTION_ACTION)
        return error_set(err, FAULT_INVALID, "%s:%d: %s cannot be set in a file: give it as --%s",
                         path, line, option->name, option->name);
    const struct assignment *earlier = assignments_find(&reader->keys, option->name);
    if (earlier)
        return error_set(err, FAULT_INVALID, "%s:%d: %s is already set on line %d", path, line,
                         option->name, earlier->line);
    int status = assignments_add(&reader->keys, option, span_of(key), line, err);
    if (status < 0 || json_is_null(value) || !option_is_inherited(option, reader->command))
        return status;
    return add_values(reader->list, option, value, line, err);
}

static int read_member(struct reader *reader, struct error *err)
{
    int line = reader->line;
    json_t *key = take_json(reader);
    skip_punctuation(reader, ":");
    json_t *value = take_json(reader);
    skip_punctuation(reader, ",");
    int status = key && value ? add_member(reader, json_string_value(key), value, line, err)
                              : error_no_memory(err);
    json_decref(key);
    json_decref(value);
    return status;
}

/* Describes a common mistake, or gives NULL. jansson stopped just before `stop`. */
static const char *describe_mistake(const char *text, const char *stop)
{
    if (span_trimmed(text).length == 0)
        return "the file is empty; {} stands for no settings";
    if (stop == text)
        return NULL;
    char last = *--stop;
    if (last == '/' || last == '#')
        return "comments and unquoted text are not allowed";
    while (stop > text && isspace((unsigned char)stop[-1]))
        stop--;
    if ((last == '}' || last == ']') && stop > text && stop[-1] == ',')
        return "remove the comma after the last item";
    return NULL;
}

static int check_syntax(const char *path, const char *text, struct error *err)
{
    json_error_t fault;
    json_t *root = json_loads(text, 0, &fault);
    bool parsed = root != NULL, is_object = json_is_object(root);
    json_decref(root);
    if (is_object)
        return 0;
    if (parsed)
        return error_set(err, FAULT_INVALID, "%s:1: expected an object, such as {\"fps\": 30}",
                         path);
    /* jansson quotes the text at the fault, which must not put a token in the log. */
    char *quote = strstr(fault.text, " near '");
    if (quote && strcasestr(text, "token"))
        *quote = '\0';
    const char *mistake = describe_mistake(text, text + strnlen(text, (size_t)fault.position));
    return error_set(err, FAULT_INVALID, "%s:%d:%d: not valid JSON: %s", path, fault.line,
                     fault.column, mistake ? mistake : fault.text);
}

int assignments_read_file(struct assignments *list, const char *text, enum command command,
                          struct error *err)
{
    int status = check_syntax(list->path, text, err);
    if (status < 0)
        return status;
    struct reader reader = {list, command, text, text + strlen(text), .line = 1};
    skip_punctuation(&reader, "{");
    while (status == 0 && *reader.at == '"')
        status = read_member(&reader, err);
    assignments_free(&reader.keys);
    return status;
}
