#include "server/mcp/arguments.h"

#include <string.h>

#include "input/batch.h"

static const struct {
    const char *in_schema, *in_words;
} types[] = {
    [ARGUMENT_NUMBER] = {"number", "a number"},
    [ARGUMENT_INTEGER] = {"integer", "a number"},
    [ARGUMENT_BOOLEAN] = {"boolean", "true or false"},
    [ARGUMENT_STRING] = {"string", "a string"},
    [ARGUMENT_PATH] = {"array", "an array of points"},
    [ARGUMENT_OBJECTS] = {"array", "an array of objects"},
};

static json_t *schema_of(const struct argument *argument)
{
    json_t *schema = json_pack("{ss ss*}", "type", types[argument->type].in_schema, "description",
                               argument->description);
    if (argument->choices) {
        json_t *choices = json_array();
        for (const char *const *choice = argument->choices; *choice; choice++)
            json_array_append_new(choices, json_string(*choice));
        json_object_set_new(schema, "enum", choices);
    }
    if (argument->type == ARGUMENT_PATH)
        json_object_set_new(schema, "items",
                            json_pack("{ss s{ss} si si}", "type", "array", "items", "type",
                                      "number", "minItems", 2, "maxItems", 2));
    return schema;
}

static json_t *schema_of_object(const struct argument *list)
{
    json_t *properties = json_object(), *required = json_array();
    for (const struct argument *argument = list; argument->name; argument++) {
        json_object_set_new(properties, argument->name, schema_of(argument));
        if (argument->is_required)
            json_array_append_new(required, json_string(argument->name));
    }
    return json_pack("{ss so so}", "type", "object", "properties", properties, "required",
                     required);
}

json_t *arguments_schema(const struct argument *list)
{
    json_t *schema = schema_of_object(list), *properties = json_object_get(schema, "properties");
    for (const struct argument *argument = list; argument->name; argument++) {
        if (argument->fields)
            json_object_set_new(json_object_get(properties, argument->name), "items",
                                schema_of_object(argument->fields));
    }
    return schema;
}

static const struct argument *find(const struct argument *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    return list->name ? list : NULL;
}

static int refuse_name(const char *owner, const struct argument *list, const char *name,
                       struct error *err)
{
    error_describe(err, "%s has no argument \"%.40s\": it takes", owner, name);
    for (int i = 0; list[i].name; i++)
        error_describe(err, "%s%s %s", err->text, i ? "," : "", list[i].name);
    return error_set(err, FAULT_INVALID, "%s%s", err->text, list->name ? "" : " none");
}

static bool has_type(const json_t *value, enum argument_type type)
{
    if (type == ARGUMENT_NUMBER || type == ARGUMENT_INTEGER)
        return json_is_number(value);
    if (type == ARGUMENT_BOOLEAN)
        return json_is_boolean(value);
    return type == ARGUMENT_STRING ? json_is_string(value) : json_is_array(value);
}

static int mend(json_t *given, const struct argument *argument, struct error *err)
{
    json_t *value = json_object_get(given, argument->name);
    if (json_is_string(value) && argument->type != ARGUMENT_STRING) {
        value = json_loads(json_string_value(value), JSON_DECODE_ANY, NULL);
        if (json_object_set_new(given, argument->name, value) < 0)
            value = NULL;
    }
    if (has_type(value, argument->type))
        return 0;
    return error_set(err, FAULT_INVALID, "%s must be %s", argument->name,
                     types[argument->type].in_words);
}

static int check_object(const char *owner, const struct argument *list, json_t *given,
                        struct error *err)
{
    if (given && !json_is_object(given) && !json_is_null(given))
        return error_set(err, FAULT_INVALID, "the arguments must be an object");
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe(given, next, name, value)
    {
        const struct argument *argument = find(list, name);
        bool is_blank = json_is_string(value) && json_string_length(value) == 0;
        if (json_is_null(value) || (is_blank && !(argument && argument->is_required)))
            json_object_del(given, name);
        else if (!argument)
            return refuse_name(owner, list, name, err);
        else if (mend(given, argument, err) < 0)
            return FAULT_INVALID;
    }
    for (const struct argument *argument = list; argument->name; argument++) {
        if (argument->is_required && !json_object_get(given, argument->name))
            return error_set(err, FAULT_INVALID, "%s needs \"%s\"", owner, argument->name);
    }
    return 0;
}

int arguments_check(const char *tool, const struct argument *list, json_t *given, struct error *err)
{
    if (check_object(tool, list, given, err) < 0)
        return FAULT_INVALID;
    for (const struct argument *argument = list; argument->name; argument++) {
        const json_t *objects = json_object_get(given, argument->name);
        for (size_t i = 0; argument->fields && i < json_array_size(objects); i++) {
            if (check_object("it", argument->fields, json_array_get(objects, i), err) < 0)
                return batch_blame(i, FAULT_INVALID, err);
        }
    }
    return 0;
}

int argument_read_int(const json_t *given, const char *name, int highest, int *out,
                      struct error *err)
{
    const json_t *value = json_object_get(given, name);
    if (!value)
        return 0;
    if (json_number_value(value) < 0 || json_number_value(value) > highest)
        return error_set(err, FAULT_INVALID, "%s must be from 0 to %d", name, highest);
    *out = (int)json_number_value(value);
    return 0;
}
