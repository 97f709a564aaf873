/* A named value that a client sends: a query parameter, a field of an action or an argument of an
 * MCP tool. Its row in a table is all that is needed to read it, check it and describe it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Each is stored in a member of the type named here. */
enum field_type {
    FIELD_BOOL,     /* bool */
    FIELD_INT,      /* int */
    FIELD_CHOICE,   /* the index, in an int or an enum; or in a bool, if there are two choices */
    FIELD_SEQ,      /* uint64_t */
    FIELD_POSITIVE, /* double */
    FIELD_TEXT,     /* an array of char */

    /* These are read from text only. */
    FIELD_TIME,    /* int64_t, in microseconds */
    FIELD_MONITOR, /* an array of char: a name or an index */
    FIELD_WINDOW,  /* uint32_t */
    FIELD_RECT,    /* struct rect */
    FIELD_IGNORED, /* struct ignored; each repetition adds to it */
    FIELD_CODECS,  /* enum draft_codec */

    /* These are read from JSON only. */
    FIELD_NUMBER, /* double */
    FIELD_STRING, /* const json_t *, which is borrowed, as are the rest */
    FIELD_PATH,
    FIELD_STRINGS,
    FIELD_TARGET,
    FIELD_ACTIONS,
};

/* A list of them ends with a zeroed one. */
struct field {
    const char *name;
    const char *description;
    unsigned group; /* of a query parameter: an enum parameter_group */
    enum field_type type;
    size_t offset, size; /* of the member that stores it */
    int lowest, highest;
    const char *const *choices;  /* up to a NULL */
    const struct field *members; /* of an object */
    const char *default_text;    /* as a query would spell it; or NULL */
    const char *argument;        /* what stands for its value in the manual, if that is not N */
    const char *example;
    bool is_required;
    bool is_for_programs; /* a model has no use for it, so its tools do not list it */
};

/* For the rows of a table, which defines FIELD_OWNER as the struct that stores them. */
#define STORED_AS(kind, member)                                                                    \
    .type = FIELD_##kind, .offset = offsetof(FIELD_OWNER, member),                                 \
    .size = sizeof(__typeof__(((FIELD_OWNER *)0)->member))
#define STORED_INT(member, from, to) STORED_AS(INT, member), .lowest = (from), .highest = (to)
#define STORED_CHOICE(member, names) STORED_AS(CHOICE, member), .choices = (names)
#define FIELD_LIST(...) ((const struct field[]){__VA_ARGS__, {0}})

/* NULL if the list has none of that name. */
const struct field *field_find(const struct field *list, const char *name);

/* `out` is the member itself. It returns like the parsers of values.h, or 0 for a NULL text. */
int field_read_text(const struct field *field, const char *name, const char *text, void *out,
                    struct error *err);

/* Gives its member of `owner` the default, if it has one. */
void field_set_default(const struct field *field, void *owner);

/* Refuses a member of `object` that is not in the list: "OWNER has no NOUN ...". */
int fields_check_names(const struct field *list, const json_t *object, const char *owner_name,
                       const char *noun, struct error *err);

/* Stores each field of `object`, or its default, in `owner`. A null counts as absent. */
int fields_read_json(const struct field *list, const json_t *object, const char *owner_name,
                     void *owner, struct error *err);

/* Repairs in place what models often get wrong: they quote numbers and arrays, and write "" for
 * what they leave out. */
void fields_repair_json(const struct field *list, json_t *object);

enum schema_reader {
    SCHEMA_FOR_PROGRAMS, /* with limits, and with all descriptions */
    SCHEMA_FOR_MODELS,   /* a model pays for every word */
};

/* These JSON schemas keep to what every model's API takes: Gemini's refuses additionalProperties.
 * The first has no description. The caller owns them. */
json_t *field_schema(const struct field *field, enum schema_reader reader);
json_t *fields_schema(const struct field *list, enum schema_reader reader);

/* NULL for a choice. */
const char *field_python_type(const struct field *field);
