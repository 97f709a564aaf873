#include "server/api/field.h"

#include <math.h>
#include <string.h>

#include "server/api/text.h"
#include "server/api/values.h"

#define SCHEMA(type, more) "{\"type\": \"" type "\"" more "}"
#define ARRAY_OF(items, more) SCHEMA("array", ", \"items\": " items more)
#define POINT_SCHEMA ARRAY_OF(SCHEMA("number", ""), ", \"minItems\": 2, \"maxItems\": 2")

static const struct {
    const char *schema, *python;
} types[] = {
    [FIELD_BOOL] = {SCHEMA("boolean", ""), "bool"},
    [FIELD_INT] = {SCHEMA("integer", ""), "int"},
    [FIELD_CHOICE] = {SCHEMA("string", "")},
    [FIELD_SEQ] = {SCHEMA("integer", ""), "int"},
    [FIELD_POSITIVE] = {SCHEMA("number", ", \"exclusiveMinimum\": 0"), "float"},
    [FIELD_TIME] = {SCHEMA("number", ", \"minimum\": 0"), "float"},
    [FIELD_TEXT] = {SCHEMA("string", ""), "str"},
    [FIELD_MONITOR] = {SCHEMA("string", ""), "str | int"},
    [FIELD_WINDOW] = {SCHEMA("string", ""), "int"},
    [FIELD_RECT] = {SCHEMA("string", ""), "Area"},
    [FIELD_IGNORED] = {ARRAY_OF(SCHEMA("string", ""), ""), "Sequence[Area] | Area"},
    [FIELD_CODECS] = {SCHEMA("string", ""), "str"},
    [FIELD_NUMBER] = {SCHEMA("number", ""), "float"},
    [FIELD_STRING] = {SCHEMA("string", ""), "str"},
    [FIELD_PATH] = {ARRAY_OF(POINT_SCHEMA, ""), "Iterable[Sequence[float]]"},
    [FIELD_STRINGS] = {ARRAY_OF(SCHEMA("string", ""), ""), "Command"},
    [FIELD_TARGET] = {SCHEMA("object", ""), "Target"},
    [FIELD_ACTIONS] = {SCHEMA("array", "")},
};

const struct field *field_find(const struct field *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    return list->name ? list : NULL;
}

static int read_choice(const struct field *field, const char *name, const char *text, void *out,
                       struct error *err)
{
    int index, status = value_choice(name, text, field->choices, &index, err);
    if (status > 0 && field->size == sizeof(bool))
        *(bool *)out = index;
    else if (status > 0)
        *(int *)out = index;
    return status;
}

int field_read_text(const struct field *field, const char *name, const char *text, void *out,
                    struct error *err)
{
    if (!text)
        return 0;
    switch (field->type) {
    case FIELD_BOOL:
        return value_bool(name, text, out, err);
    case FIELD_INT:
        return value_int(name, text, field->lowest, field->highest, out, err);
    case FIELD_CHOICE:
        return read_choice(field, name, text, out, err);
    case FIELD_SEQ:
        return value_u64(name, text, out, err);
    case FIELD_POSITIVE:
        return value_positive(name, text, field->highest, out, err);
    case FIELD_TIME:
        return value_time(name, text, out, err);
    case FIELD_TEXT:
    case FIELD_MONITOR:
        return value_text(name, text, out, field->size, err);
    case FIELD_WINDOW:
        return value_window(name, text, out, err);
    case FIELD_RECT:
        return value_crop(name, text, out, err);
    case FIELD_IGNORED:
        return value_ignored(name, text, out, err);
    case FIELD_CODECS:
        return value_codecs(name, text, out, err);
    default:
        return error_set(err, FAULT_FAILED, "%s cannot be read from text", name);
    }
}

void field_set_default(const struct field *field, void *owner)
{
    field_read_text(field, field->name, field->default_text, (char *)owner + field->offset,
                    &(struct error){0});
}

int fields_check_names(const struct field *list, const json_t *object, const char *owner_name,
                       const char *noun, struct error *err)
{
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)object, name, value)
    {
        if (json_is_null(value) || field_find(list, name))
            continue;
        char known[256] = "";
        for (int i = 0; list[i].name; i++)
            text_append(known, sizeof known, "%s%s", i ? ", " : "", list[i].name);
        return error_set(err, FAULT_INVALID, "%s has no %s \"%s\": it takes %s", owner_name, noun,
                         strlen(name) < 40 ? name : "...", known[0] ? known : "none");
    }
    return 0;
}

static bool is_whole(const json_t *value, double lowest, double highest)
{
    double number = json_number_value(value);
    return json_is_number(value) && number == floor(number) && number >= lowest &&
           number <= highest;
}

static bool is_path(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *point = json_array_get(value, i);
        if (json_array_size(point) != 2 || !json_is_number(json_array_get(point, 0)) ||
            !json_is_number(json_array_get(point, 1)))
            return false;
    }
    return json_array_size(value) >= 2;
}

/* A zero byte would cut it short. */
static bool is_c_string(const json_t *value)
{
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

static bool is_strings(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!is_c_string(json_array_get(value, i)))
            return false;
    }
    return json_array_size(value) > 0;
}

static int require(bool holds, const struct field *field, const char *what, struct error *err)
{
    if (holds)
        return 0;
    return error_set(err, FAULT_INVALID, "%s must %s%s%s", field->name, what,
                     field->example ? ", such as " : "", field->example ? field->example : "");
}

static int read_json(const struct field *field, const json_t *value, void *out, struct error *err)
{
    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)out = json_is_true(value);
        return require(json_is_boolean(value), field, "be true or false", err);
    case FIELD_INT:
        if (!is_whole(value, field->lowest, field->highest))
            return error_set(err, FAULT_INVALID, "%s must be a whole number from %d to %d",
                             field->name, field->lowest, field->highest);
        *(int *)out = (int)json_number_value(value);
        return 0;
    case FIELD_CHOICE:
        if (field_read_text(field, field->name, json_string_value(value), out, err) > 0)
            return 0;
        return error_set(err, FAULT_INVALID, "%s must be %s", field->name,
                         text_of_choices(field->choices).text);
    case FIELD_SEQ:
        if (!is_whole(value, 0, 0x1p53))
            return require(false, field, "be the frame number of an earlier result", err);
        *(uint64_t *)out = (uint64_t)json_number_value(value);
        return 0;
    case FIELD_POSITIVE:
        *(double *)out = json_number_value(value);
        if (*(double *)out > 0 && *(double *)out <= field->highest)
            return 0;
        return error_set(err, FAULT_INVALID, "%s must be a number above 0 and at most %d",
                         field->name, field->highest);
    case FIELD_TEXT:
        if (!is_c_string(value))
            return require(false, field, "be a string", err);
        return min_int(field_read_text(field, field->name, json_string_value(value), out, err), 0);
    case FIELD_NUMBER:
        *(double *)out = json_number_value(value);
        return require(json_is_number(value), field, "be a number", err);
    case FIELD_STRING:
        *(const json_t **)out = value;
        return require(json_is_string(value), field, "be a string", err);
    case FIELD_PATH:
        *(const json_t **)out = value;
        return require(is_path(value), field, "have two points or more", err);
    case FIELD_STRINGS:
        *(const json_t **)out = value;
        return require(is_strings(value), field, "be an array of one string or more", err);
    case FIELD_TARGET:
        *(const json_t **)out = value;
        return require(json_is_object(value), field, "be an object", err);
    case FIELD_ACTIONS:
        *(const json_t **)out = value;
        return require(json_is_array(value), field, "be an array of objects", err);
    default:
        return error_set(err, FAULT_FAILED, "%s cannot be read from JSON", field->name);
    }
}

int fields_read_json(const struct field *list, const json_t *object, const char *owner_name,
                     void *owner, struct error *err)
{
    int status = 0;
    for (const struct field *field = list; field->name && status == 0; field++) {
        const json_t *value = json_object_get(object, field->name);
        if (value && !json_is_null(value))
            status = read_json(field, value, (char *)owner + field->offset, err);
        else if (field->is_required)
            status = error_set(err, FAULT_INVALID, "%s needs \"%s\"", owner_name, field->name);
        else
            field_set_default(field, owner);
    }
    return status;
}

static bool is_spelt_as_string(const struct field *field)
{
    return field->type == FIELD_STRING || field->type == FIELD_TEXT || field->type == FIELD_CHOICE;
}

/* NOLINTNEXTLINE(misc-no-recursion): only as deep as the tables are */
void fields_repair_json(const struct field *list, json_t *object)
{
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe(object, next, name, value)
    {
        const struct field *field = field_find(list, name);
        const char *text = json_string_value(value);
        bool is_blank = json_is_null(value) || (text && !text[0]);
        if (!is_blank && text && field && !is_spelt_as_string(field))
            json_object_set_new(object, name, json_loads(text, JSON_DECODE_ANY, NULL));
        value = json_object_get(object, name);
        if (field && field->members && json_is_object(value)) {
            fields_repair_json(field->members, value);
            is_blank = json_object_size(value) == 0;
        }
        if (is_blank && !(field && field->is_required))
            json_object_del(object, name);
    }
}

static bool is_listed(const struct field *field, enum schema_reader reader)
{
    return reader == SCHEMA_FOR_PROGRAMS || !field->is_for_programs;
}

static json_t *value_schema(const struct field *field, enum schema_reader reader)
{
    bool with_limits = reader == SCHEMA_FOR_PROGRAMS;
    json_t *schema = json_loads(types[field->type].schema, 0, NULL);
    if (field->choices) {
        json_t *choices = json_array();
        for (const char *const *choice = field->choices; *choice; choice++)
            json_array_append_new(choices, json_string(*choice));
        json_object_set_new(schema, "enum", choices);
    }
    if (with_limits && field->type == FIELD_SEQ)
        json_object_set_new(schema, "format", json_string("int64"));
    if (with_limits && (field->type == FIELD_INT || field->type == FIELD_SEQ))
        json_object_set_new(schema, "minimum", json_integer(field->lowest));
    if (with_limits && field->highest)
        json_object_set_new(schema, "maximum", json_integer(field->highest));
    return schema;
}

json_t *field_schema(const struct field *field, enum schema_reader reader)
{
    json_t *schema = value_schema(field, reader), *properties = json_object();
    for (const struct field *member = field->members; member && member->name; member++) {
        json_t *own = is_listed(member, reader) ? value_schema(member, reader) : NULL;
        if (reader == SCHEMA_FOR_PROGRAMS)
            json_object_set_new(own, "description", json_string(member->description));
        json_object_set_new(properties, member->name, own);
    }
    if (field->members)
        json_object_set(schema, "properties", properties);
    json_decref(properties);
    return schema;
}

json_t *fields_schema(const struct field *list, enum schema_reader reader)
{
    json_t *properties = json_object(), *required = json_array();
    for (const struct field *field = list; field->name; field++) {
        if (!is_listed(field, reader))
            continue;
        json_t *schema = field_schema(field, reader);
        json_object_set_new(schema, "description", json_string(field->description));
        json_object_set_new(properties, field->name, schema);
        if (field->is_required)
            json_array_append_new(required, json_string(field->name));
    }
    return json_pack("{ss so so}", "type", "object", "properties", properties, "required",
                     required);
}

const char *field_python_type(const struct field *field)
{
    return types[field->type].python;
}
