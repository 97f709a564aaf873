/* The arguments of a tool: their JSON schema, and their checking. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

enum argument_type {
    ARGUMENT_NUMBER,
    ARGUMENT_INTEGER,
    ARGUMENT_BOOLEAN,
    ARGUMENT_STRING,
    ARGUMENT_PATH,
    ARGUMENT_OBJECTS,
};

/* A list of them ends with a zeroed one. */
struct argument {
    const char *name;
    enum argument_type type;
    const char *description;
    bool is_required;
    const char *const *choices;    /* of a string, up to a NULL; or NULL for any */
    const struct argument *fields; /* of each of the objects */
};

/* It keeps to what every model's API takes: Gemini's refuses additionalProperties. */
json_t *arguments_schema(const struct argument *list);

/* Checks the names and types of `given`, which may be NULL, after mending in place what models
 * often get wrong: they quote numbers and arrays, and write null or "" for what they leave out. */
int arguments_check(const char *tool, const struct argument *list, json_t *given,
                    struct error *err);

/* Of a checked argument. It leaves *out as it is if that is absent. */
int argument_read_int(const json_t *given, const char *name, int highest, int *out,
                      struct error *err);
