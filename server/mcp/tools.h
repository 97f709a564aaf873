/* The tools that a model is offered. */
#pragma once

#include "server/mcp/exchange.h"

enum argument_type {
    ARGUMENT_NUMBER,
    ARGUMENT_INTEGER,
    ARGUMENT_STRING,
    ARGUMENT_BUTTON,
    ARGUMENT_PATH,
};

struct argument {
    const char *name;
    enum argument_type type;
    const char *description;
};

struct tool_call;

/* Sets the call's job, or its result. `answer` is of the job before it, if there was one. */
typedef int tool_step(struct tool_call *call, const struct answer *answer, struct error *err);

struct tool {
    const char *name, *description;
    struct argument arguments[6]; /* up to a zeroed one */
    int needed;                   /* the first so many of them */
    bool controls;
    tool_step *steps[3];
};

/* Start it zeroed, but for the first three. */
struct tool_call {
    struct mcp_terms terms;
    const struct tool *tool;
    json_t *arguments; /* borrowed, or NULL */

    int step;
    struct picture_facts view; /* once a step has asked for them */
    struct job *job;
    json_t *result;
};

/* NULL if there is none, or no name. */
const struct tool *tools_find(const char *name);

/* As tools/list has them. */
json_t *tools_list(bool may_control);

/* As mcp_next. After NULL, the caller takes the call's result, which is NULL if memory ran out. */
struct job *tools_advance(struct tool_call *call, const struct answer *answer);
