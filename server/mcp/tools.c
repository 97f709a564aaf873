#include "server/mcp/tools.h"

#include <assert.h>
#include <string.h>

#include "server/api/json_text.h"
#include "server/api/targets.h"

#define WAIT_LONGEST_MS 50000 /* clients give up on a call after a minute */
#define STABLE_LONGEST_MS 5000

// clang-format off
#define FIELD_OWNER struct tool_arguments
#define REQUIRED .is_required = true
#define STABLE_MS "stable_ms", "How long the screen must be still, if it updates in steps.", \
    STORED_INT(stable_ms, 0, STABLE_LONGEST_MS)

const struct field acting_arguments[] = {
    {"wait_ms", "How long to wait for the screen to change, if the program is slow.",
     STORED_INT(react_ms, 0, WAIT_LONGEST_MS)},
    {STABLE_MS},
    {"picture", "With false, the result has no image.", STORED_AS(BOOL, picture), .default_text = "1"},
    {0},
};

const struct tool tool_table[] = {
    {"screenshot", tool_screenshot, TOOL_READS, "The screen as it is now."},
    {"zoom", tool_zoom, TOOL_READS,
     "A part of the screenshot, enlarged from the screen's own pixels, to read small text. "
     "Coordinates of other tools stay those of the whole screenshot.",
     FIELD_LIST({"x", "Pixels from the left edge of the screenshot.", STORED_AS(NUMBER, x), REQUIRED},
                {"y", "Pixels from its top edge.", STORED_AS(NUMBER, y), REQUIRED},
                {"width", "The width of the part.", STORED_AS(NUMBER, width), REQUIRED},
                {"height", "The height of the part.", STORED_AS(NUMBER, height), REQUIRED})},
    {"elements", tool_elements, TOOL_INSPECTS,
     "The visible buttons, menus, fields and cells, as text: role, name, ref, contents and place. "
     "Empty cells go by name, such as B2. "
     "After a call with no filter, every action also reports which of them changed.",
     FIELD_LIST({"name", "Only those with this name.", STORED_AS(TEXT, target.name)},
                {"role", "Only those with this role.", STORED_AS(TEXT, target.role)},
                {"text", "Only those that contain these words.", STORED_AS(TEXT, target.text)},
                {"title", "Only those in this window.", STORED_AS(TEXT, target.title)})},
    {"click", tool_action, TOOL_ACTS},
    {"move", tool_action, TOOL_ACTS},
    {"drag", tool_action, TOOL_ACTS},
    {"scroll", tool_action, TOOL_ACTS},
    {"type", tool_action, TOOL_ACTS},
    {"key", tool_action, TOOL_ACTS},
    {"window", tool_action, TOOL_ACTS},
    {"launch", tool_action, TOOL_ACTS},
    {"actions", tool_actions, TOOL_ACTS,
     "Performs several actions in order, and returns one screenshot. Each takes the arguments of "
     "the tool that \"do\" names. down holds a button or a key, up releases one or all, wait pauses or "
     "waits for a target, and resize resizes the screen.",
     FIELD_LIST({"actions",
                 "Such as [{\"do\": \"click\", \"x\": 10, \"y\": 20}, {\"do\": \"type\", \"text\": \"hello\"}].",
                 STORED_AS(ACTIONS, actions), REQUIRED})},
    {"wait", tool_wait, TOOL_READS,
     "Waits until the screen differs from the last screenshot and is still, as while a page "
     "loads, or until a target is there or gone. Returns the screen.",
     FIELD_LIST({"ms", "The longest to wait. The default is 2000, or 10000 for a target.",
                 STORED_INT(react_ms, 0, WAIT_LONGEST_MS)},
                {"for", "Wait until this target is there.", STORED_TARGET(awaited)},
                {"gone", "Wait until this target is not there.", STORED_TARGET(gone)},
                {"since", "The frame number of the screenshot to compare with, if not the last.",
                 STORED_AS(SEQ, since)},
                {STABLE_MS})},
    {"windows", tool_windows, TOOL_READS,
     "The windows from top to bottom, with their titles, positions and states."},
    {"clipboard", tool_clipboard, TOOL_CONTROLS,
     "Returns the text on the clipboard, or puts text there for ctrl+v.",
     FIELD_LIST({"text", "What to put there. Leave it out to read.", STORED_AS(STRING, text)})},
    {0},
};
// clang-format on

const struct tool *tools_find(const char *name)
{
    for (const struct tool *tool = tool_table; name && tool->name; tool++) {
        if (strcmp(tool->name, name) == 0)
            return tool;
    }
    return NULL;
}

const struct action_spec *tool_action_spec(const struct tool *tool)
{
    return tool->start == tool_action ? action_find(tool->name) : NULL;
}

struct argument_list {
    struct field fields[24];
};

/* Those of its action, its own, and those of all tools that act. */
static struct argument_list all_arguments(const struct tool *tool)
{
    const struct action_spec *action = tool_action_spec(tool);
    const struct field *parts[] = {action ? action->fields : tool->arguments,
                                   tool->effect == TOOL_ACTS ? acting_arguments : NULL};
    struct argument_list all = {0};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (const struct field *field = parts[i]; field && field->name; field++) {
            assert(count + 1 < COUNT_OF(all.fields));
            all.fields[count++] = *field;
        }
    }
    return all;
}

/* A model pays for every word, so a field that some tool describes is not described again. */
static json_t *brief_actions_schema(void)
{
    json_t *schema = actions_schema(SCHEMA_FOR_MODELS),
           *properties = json_object_get(schema, "properties");
    for (const struct tool *tool = tool_table; tool->name; tool++) {
        const struct action_spec *action = tool_action_spec(tool);
        for (const struct field *field = action ? action->fields : NULL; field && field->name;
             field++) {
            if (!field->is_for_programs)
                json_object_del(json_object_get(properties, field->name), "description");
        }
    }
    return schema;
}

static json_t *describe(const struct tool *tool)
{
    const struct action_spec *action = tool_action_spec(tool);
    struct argument_list all = all_arguments(tool);
    json_t *schema = fields_schema(all.fields, SCHEMA_FOR_MODELS);
    json_t *properties = json_object_get(schema, "properties");
    json_t *actions = json_object_get(properties, "actions");
    /* What all tools that act take is described for two of them. */
    if (action && action != &action_table[ACTION_CLICK]) {
        for (const struct field *field = acting_arguments; field->name; field++)
            json_object_del(json_object_get(properties, field->name), "description");
    }
    if (actions)
        json_object_set_new(actions, "items", brief_actions_schema());
    return json_pack("{ss ss so s{sb}}", "name", tool->name, "description",
                     action ? action->description : tool->description, "inputSchema", schema,
                     "annotations", "readOnlyHint", tool->effect <= TOOL_INSPECTS);
}

json_t *tools_list(const struct mcp_options *options)
{
    json_t *list = json_array();
    for (const struct tool *tool = tool_table; tool->name; tool++) {
        bool is_off =
            tool_action_spec(tool) == &action_table[ACTION_LAUNCH] && !options->allows_launch;
        if (!is_off && (!options->why_read_only || tool->effect == TOOL_READS))
            json_array_append_new(list, describe(tool));
    }
    return list;
}

/* The fields of an action are left for the reading of its batch. */
static int read_arguments(struct tool_call *call, struct error *err)
{
    const struct tool *tool = call->tool;
    if (call->json && !json_is_object(call->json) && !json_is_null(call->json))
        return error_set(err, FAULT_INVALID, "the arguments must be an object");
    struct argument_list all = all_arguments(tool);
    fields_repair_json(all.fields, call->json);
    call->arguments = (struct tool_arguments){.react_ms = -1, .stable_ms = -1};
    int status = fields_check_names(all.fields, call->json, tool->name, "argument", err);
    if (status == 0 && tool->arguments)
        status = fields_read_json(tool->arguments, call->json, tool->name, &call->arguments, err);
    if (status == 0 && tool->effect == TOOL_ACTS)
        status = fields_read_json(acting_arguments, call->json, tool->name, &call->arguments, err);
    return status;
}

int tool_call_await(struct tool_call *call, struct job *job, tool_step *next_step,
                    struct error *err)
{
    call->job = job;
    call->next_step = next_step;
    return job ? 0 : error_no_memory(err);
}

int tool_call_add_text(struct tool_call *call, json_t *text)
{
    if (!call->result)
        call->result = json_pack("{s[]}", "content");
    json_array_append_new(json_object_get(call->result, "content"),
                          json_pack("{ss so}", "type", "text", "text", text));
    return 0;
}

static int start(struct tool_call *call, struct error *err)
{
    const struct tool *tool = call->tool;
    if (tool->effect != TOOL_READS && call->options.why_read_only)
        return error_set(err, FAULT_FORBIDDEN, "%s", call->options.why_read_only);
    call->cancellations = call->options.memory->cancellations;
    int status = read_arguments(call, err);
    if (!call->options.leaves_no_steps)
        step_record_start(&call->step, "tool", tool->name, json_copy(call->json), NULL);
    call->step.has_more_jobs = true;
    return status < 0 ? status : tool->start(call, err);
}

/* A model repeats what has failed, so it must learn what of that has happened. */
static void fail(struct tool_call *call, struct error *err)
{
    const struct progress *done = &call->progress;
    if (call->action_count == 1)
        batch_unblame(err);
    if (done->acted && done->actions == call->action_count)
        error_describe(err, "Everything was performed, so do not repeat it. Then: %s", err->text);
    else if (done->is_between_actions)
        error_describe(err, "%zu of %zu actions were performed, and nothing of the rest. Then: %s",
                       done->actions, call->action_count, err->text);
    else if (done->acted)
        error_describe(err,
                       "%zu of %zu actions were performed, and perhaps a part of the next, so look "
                       "before you go on. Then: %s",
                       done->actions, call->action_count, err->text);
    tool_call_add_text(call, json_of_error(err));
    json_object_set_new(call->result, "isError", json_true());
}

/* The call is one step of a recording, however many jobs it has. One more job ends that step. */
static struct job *record_step(struct tool_call *call, int status, const struct error *err)
{
    struct step_record *step = &call->step;
    if (call->job) {
        step->is_checked = true;
        if (!call->follows_elements)
            job_lend_record(call->job, step);
        return call->job;
    }
    step->status = status;
    step->error = *err;
    struct job *last = step->sent ? step_end_job_new(&call->options.picture.view, step) : NULL;
    if (!last)
        step_record_free(step);
    return last;
}

/* A relay that may only look passes other waits on, under a token that may have control. */
static bool may_change_elements(const struct tool_call *call)
{
    bool awaits_target = call->arguments.awaited || call->arguments.gone;
    return call->tool->effect == TOOL_ACTS ||
           (awaits_target && call->awaited.kind == TARGET_ELEMENT);
}

struct job *tool_call_advance(struct tool_call *call, const struct answer *answer)
{
    if (answer && !call->job) { /* that of the job that ended its step */
        step_record_free(&call->step);
        return NULL;
    }
    struct error err = answer ? answer->error : (struct error){0};
    call->job = NULL;
    if (answer && answer->progress.acted)
        call->progress = answer->progress;
    int status = !answer              ? start(call, &err)
                 : answer->status < 0 ? answer->status
                                      : call->next_step(call, answer, &err);
    if (status >= 0 && !call->job && may_change_elements(call))
        status = tool_call_follow_elements(call, &err);
    if (status < 0 && call->follows_elements) /* the call itself has succeeded */
        status = tool_call_add_text(call, json_of_error(&err));
    struct job *next = record_step(call, status, &err);
    if (status < 0)
        fail(call, &err);
    return next;
}

void tool_call_release(struct tool_call *call)
{
    step_record_free(&call->step);
    bytes_free(&call->awaited.image);
}
