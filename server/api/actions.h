/* The actions of a batch. Their table drives the reading of their JSON, /openapi.json, the MCP
 * tools, the methods of the Python client and the tables of the manual. */
#pragma once

#include "input/batch.h"
#include "server/api/field.h"

struct action_spec {
    const char *name;
    const char *description;
    const char *example;  /* the members of its object that follow "do" */
    int positional_count; /* how many of its first fields need no keyword in Python */
    const struct field *fields;
};

extern const struct action_spec action_table[ACTION_KIND_COUNT];

/* By its name in any case. NULL if there is none, or no name. */
const struct action_spec *action_find(const char *name);

/* These read and check a JSON array of actions. Free the batch on failure too. */
int batch_from_json(struct batch *out, const json_t *actions, struct error *err);
int batch_from_text(struct batch *out, const char *text, size_t size, struct error *err);

/* FAULT_FORBIDDEN if it would start or end a program, and that is not allowed. */
int batch_check_launch(const struct batch *batch, bool allows_launch, struct error *err);

/* The JSON schema of one object, with the fields of all actions. The caller owns it. */
json_t *actions_schema(enum schema_reader reader);

/* One line about a batch, as far as it fits. It has the points that have been placed, and gives
 * away nothing that is typed, looked for or launched. */
void batch_summarize(const struct batch *batch, char *out, size_t capacity);
