/* The tools that a model is offered, and one call of a tool. */
#pragma once

#include "server/api/actions.h"
#include "server/mcp/exchange.h"

/* For a result's largest part. Hosts refuse one of over 1 MB, after its action has happened. */
#define RESULT_MAX_BYTES 960000

struct tool_call;

/* Each sets the call's result, or else goes on with tool_call_await. `answer` is of that job. */
typedef int tool_start(struct tool_call *call, struct error *err);
typedef int tool_step(struct tool_call *call, const struct answer *answer, struct error *err);

/* picture_tools.c. The last two run the one action that the tool is named for, and a list. */
tool_start tool_screenshot, tool_zoom, tool_wait, tool_action, tool_actions;
/* text_tools.c */
tool_start tool_windows, tool_clipboard;
/* element_tools.c. The second adds to a result what has changed, if the client follows the
 * elements.
 */
tool_start tool_elements, tool_call_follow_elements;

enum tool_effect {
    TOOL_READS,
    TOOL_INSPECTS, /* it only reads, but needs control, as do the rest */
    TOOL_CONTROLS,
    TOOL_ACTS, /* it runs actions, and takes acting_arguments too */
};

struct tool {
    const char *name;
    tool_start *start;
    enum tool_effect effect;
    /* A tool that is one action has that action's description and fields instead. */
    const char *description;
    const struct field *arguments; /* or NULL */
};

/* Both end with a zeroed one. */
extern const struct tool tool_table[];
extern const struct field acting_arguments[];

struct tool_arguments {
    double x, y, width, height;
    int react_ms, stable_ms; /* below 0 if absent */
    uint64_t since;
    bool picture;
    const json_t *text, *actions, *awaited, *gone;
    struct target target; /* that filters elements */
};

/* Start it zeroed, but for the first three. */
struct tool_call {
    struct mcp_options options;
    const struct tool *tool;
    json_t *json; /* its arguments as they came: borrowed, or NULL */

    struct tool_arguments arguments;
    struct job *job;
    tool_step *next_step;
    json_t *result;
    struct step_record step; /* for recordings */

    /* What earlier steps have found. */
    unsigned cancellations;
    size_t action_count;
    struct progress progress;
    enum wait_outcome outcome;
    struct wait_report wait;
    struct view_params shown; /* the view of its picture */
    struct target awaited;
    bool is_zoom, has_late_change, follows_elements;
    int jpeg_tries;
};

/* NULL if there is none, or no name. */
const struct tool *tools_find(const char *name);

/* NULL unless the tool is one action. */
const struct action_spec *tool_action_spec(const struct tool *tool);

/* As tools/list has them. */
json_t *tools_list(const struct mcp_options *options);

/* As mcp_next. After NULL, the caller takes the call's result, which is NULL if memory ran out. */
struct job *tool_call_advance(struct tool_call *call, const struct answer *answer);

/* Once no job of it is left. */
void tool_call_release(struct tool_call *call);

/* These two end a step. They take the job or the text, which are NULL if memory ran out. */
int tool_call_await(struct tool_call *call, struct job *job, tool_step *next_step,
                    struct error *err);
int tool_call_add_text(struct tool_call *call, json_t *text);
