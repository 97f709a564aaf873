#include "server/mcp/tools.h"

#include <errno.h>
#include <string.h>

#include "server/mcp/steps.h"
#include "server/report/json_text.h"

#define X                                                                                          \
    {                                                                                              \
        "x", ARGUMENT_NUMBER, "Pixels from the left edge of the screenshot."                       \
    }
#define Y                                                                                          \
    {                                                                                              \
        "y", ARGUMENT_NUMBER, "Pixels from its top edge."                                          \
    }
#define BUTTON                                                                                     \
    {                                                                                              \
        "button", ARGUMENT_BUTTON, "The default is left."                                          \
    }
#define HOLD                                                                                       \
    {                                                                                              \
        "hold", ARGUMENT_STRING, "Keys to hold meanwhile, such as shift or ctrl+alt."              \
    }
#define ACTION .controls = true, .steps = {step_act, step_show}

static const struct tool tools[] = {
    {"screenshot", "The screen as it is now.", .steps = {step_look, step_show}},
    {"zoom",
     "A part of the screenshot, enlarged from the screen's own pixels, to read small text. "
     "Coordinates of other tools stay those of the whole screenshot.",
     {X,
      Y,
      {"width", ARGUMENT_NUMBER, "Of the part."},
      {"height", ARGUMENT_NUMBER, "Of the part."}},
     4,
     .steps = {step_locate, step_zoom, step_show}},
    {"click",
     "Clicks at a point, or with no x and y where the pointer is.",
     {X, Y, BUTTON, {"count", ARGUMENT_INTEGER, "2 for a double click, 3 for a triple."}, HOLD},
     ACTION},
    {"move",
     "Moves the pointer, as for a tooltip or a menu that opens on hover.",
     {X, Y},
     2,
     ACTION},
    {"drag",
     "Presses a button at the first point, moves through the rest, and lets go.",
     {{"path", ARGUMENT_PATH, "Two points or more, such as [[10, 20], [300, 40]]."}, BUTTON, HOLD},
     1,
     ACTION},
    {"scroll",
     "Turns the wheel at a point, or with no x and y where the pointer is.",
     {{"dy", ARGUMENT_INTEGER, "Notches down; negative is up."},
      {"dx", ARGUMENT_INTEGER, "Notches to the right; negative is left."},
      X,
      Y,
      HOLD},
     ACTION},
    {"type",
     "Types text, in any script, into what has the focus. A newline presses Enter.",
     {{"text", ARGUMENT_STRING, "Exactly what is to come out."}},
     1,
     ACTION},
    {"key",
     "Presses a key or a chord.",
     {{"keys", ARGUMENT_STRING, "Such as Enter, Tab, Escape, Page_Down, F5 or ctrl+shift+t."}},
     1,
     ACTION},
    {"wait",
     "Waits until the screen changes and comes to rest, as while a page loads, and returns it.",
     {{"ms", ARGUMENT_INTEGER, "The longest to wait for a change. The default is 2000."}},
     .steps = {step_wait, step_show}},
    {"windows", "The visible windows from top to bottom, with their titles and places.",
     .steps = {step_locate, step_ask_windows, step_tell_windows}},
    {"clipboard",
     "Returns the text on the clipboard, or puts text there for ctrl+v.",
     {{"text", ARGUMENT_STRING, "What to put there. Leave it out to read."}},
     .controls = true,
     .steps = {step_use_clipboard, step_tell_clipboard}},
};

const struct tool *tools_find(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(tools); i++) {
        if (strcmp(tools[i].name, name) == 0)
            return &tools[i];
    }
    return NULL;
}

static json_t *schema_of(const struct argument *argument)
{
    static const char *const types[] = {"number", "integer", "string", "string", "array"};
    json_t *schema =
        json_pack("{ss ss}", "type", types[argument->type], "description", argument->description);
    if (argument->type == ARGUMENT_BUTTON)
        json_object_set_new(schema, "enum",
                            json_pack("[sssss]", "left", "middle", "right", "back", "forward"));
    if (argument->type == ARGUMENT_PATH)
        json_object_set_new(schema, "items",
                            json_pack("{ss s{ss} si si}", "type", "array", "items", "type",
                                      "number", "minItems", 2, "maxItems", 2));
    return schema;
}

static json_t *describe(const struct tool *tool)
{
    json_t *properties = json_object(), *required = json_array();
    for (int i = 0; tool->arguments[i].name; i++) {
        json_object_set_new(properties, tool->arguments[i].name, schema_of(&tool->arguments[i]));
        if (i < tool->needed)
            json_array_append_new(required, json_string(tool->arguments[i].name));
    }
    return json_pack("{ss ss s{ss so so sb} s{sb}}", "name", tool->name, "description",
                     tool->description, "inputSchema", "type", "object", "properties", properties,
                     "required", required, "additionalProperties", false, "annotations",
                     "readOnlyHint", !tool->controls);
}

json_t *tools_list(bool may_control)
{
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (may_control || !tools[i].controls)
            json_array_append_new(list, describe(&tools[i]));
    }
    return list;
}

static int check_name(const struct tool *tool, const char *name, struct error *err)
{
    error_set(err, 0, "%s has no argument \"%.40s\": it takes", tool->name, name);
    for (int i = 0; tool->arguments[i].name; i++) {
        if (strcmp(tool->arguments[i].name, name) == 0)
            return 0;
        error_set(err, 0, "%s%s %s", err->text, i ? "," : "", tool->arguments[i].name);
    }
    return error_set(err, -EINVAL, "%s%s", err->text, tool->arguments[0].name ? "" : " none");
}

/* Models often put a number or an array in quotes, and write null for what they leave out. */
static int mend(json_t *arguments, const struct argument *argument, struct error *err)
{
    json_t *value = json_object_get(arguments, argument->name);
    bool wants_text = argument->type == ARGUMENT_STRING || argument->type == ARGUMENT_BUTTON;
    if (json_is_null(value))
        return json_object_del(arguments, argument->name);
    if (!value || wants_text)
        return value && !json_is_string(value)
                   ? error_set(err, -EINVAL, "%s must be a string", argument->name)
                   : 0;
    json_t *meant =
        json_is_string(value) ? json_loads(json_string_value(value), JSON_DECODE_ANY, NULL) : NULL;
    if (meant && json_object_set_new(arguments, argument->name, meant) == 0)
        value = meant;
    if (argument->type != ARGUMENT_PATH && !json_is_number(value))
        return error_set(err, -EINVAL, "%s must be a number", argument->name);
    return 0;
}

static int check_call(const struct tool_call *call, struct error *err)
{
    const struct tool *tool = call->tool;
    if (tool->controls && call->terms.why_only_look)
        return error_set(err, -EPERM, "%s", call->terms.why_only_look);
    if (call->arguments && !json_is_object(call->arguments) && !json_is_null(call->arguments))
        return error_set(err, -EINVAL, "the arguments must be an object");
    const char *name;
    json_t *value;
    json_object_foreach(call->arguments, name, value)
    {
        if (!json_is_null(value) && check_name(tool, name, err) < 0)
            return -EINVAL;
    }
    for (int i = 0; tool->arguments[i].name; i++) {
        if (mend(call->arguments, &tool->arguments[i], err) < 0)
            return -EINVAL;
        if (i < tool->needed && !json_object_get(call->arguments, tool->arguments[i].name))
            return error_set(err, -EINVAL, "%s needs \"%s\"", tool->name, tool->arguments[i].name);
    }
    return 0;
}

struct job *tools_advance(struct tool_call *call, const struct answer *answer)
{
    struct error err = answer ? answer->error : (struct error){0};
    int status = answer ? answer->status : check_call(call, &err);
    call->job = NULL;
    if (status >= 0)
        status = call->tool->steps[call->step++](call, answer, &err);
    if (status < 0) {
        batch_unblame(&err);
        call->result = json_pack("{s[{ss so}] sb}", "content", "type", "text", "text",
                                 json_of_error(&err), "isError", true);
    }
    return call->job;
}
