#include "server/mcp/tools.h"

#include <string.h>

#include "server/api/json_text.h"
#include "server/mcp/picture_tools.h"
#include "server/mcp/text_tools.h"

static const char *const buttons[] = {"left", "middle", "right", "back", "forward", NULL};
static const char *const verbs[] = {"move", "click", "drag", "scroll", "type",
                                    "key",  "down",  "up",   "wait",   NULL};

// clang-format off
#define REQUIRED .is_required = true
#define X "x", ARGUMENT_NUMBER, "Pixels from the left edge of the screenshot."
#define Y "y", ARGUMENT_NUMBER, "Pixels from its top edge."
#define BUTTON "button", ARGUMENT_STRING, "The default is left.", .choices = buttons
#define HOLD "hold", ARGUMENT_STRING, "Keys to hold meanwhile, such as shift or ctrl+alt."
#define STABLE "stable_ms", ARGUMENT_INTEGER, "How long the screen must be still, if it draws in stages."
#define AFTERWARDS \
    {"wait_ms", ARGUMENT_INTEGER, "How long to wait for the screen to change, if the answer is slow."}, \
    {STABLE}, \
    {"picture", ARGUMENT_BOOLEAN, "false for words alone."}

static const struct argument action_fields[] = {
    {"do", ARGUMENT_STRING, REQUIRED, .choices = verbs},
    {"x", ARGUMENT_NUMBER}, {"y", ARGUMENT_NUMBER}, {"button", ARGUMENT_STRING, .choices = buttons},
    {"count", ARGUMENT_INTEGER}, {"hold", ARGUMENT_STRING}, {"path", ARGUMENT_PATH},
    {"dx", ARGUMENT_INTEGER}, {"dy", ARGUMENT_INTEGER}, {"text", ARGUMENT_STRING},
    {"keys", ARGUMENT_STRING}, {"repeat", ARGUMENT_INTEGER},
    {"key", ARGUMENT_STRING, "For down and up."}, {"ms", ARGUMENT_INTEGER, "For wait."},
    {0},
};

static const struct tool tools[] = {
    {"screenshot", "The screen as it is now.", tool_screenshot},
    {"zoom",
     "A part of the screenshot, enlarged from the screen's own pixels, to read small text. "
     "Coordinates of other tools stay those of the whole screenshot.",
     tool_zoom, false,
     {{X, REQUIRED}, {Y, REQUIRED},
      {"width", ARGUMENT_NUMBER, "Of the part.", REQUIRED},
      {"height", ARGUMENT_NUMBER, "Of the part.", REQUIRED}}},
    {"click", "Clicks at a point, or with no x and y where the pointer is.", tool_action, true,
     {{X}, {Y}, {BUTTON}, {"count", ARGUMENT_INTEGER, "2 for a double click, 3 for a triple."},
      {HOLD}, AFTERWARDS}},
    {"move", "Moves the pointer, as for a tooltip or a menu that opens on hover.", tool_action, true,
     {{X, REQUIRED}, {Y, REQUIRED}, AFTERWARDS}},
    {"drag", "Presses a button at the first point, moves through the rest, and lets go.",
     tool_action, true,
     {{"path", ARGUMENT_PATH, "Two points or more, such as [[10, 20], [300, 40]].", REQUIRED},
      {BUTTON}, {HOLD}, AFTERWARDS}},
    {"scroll", "Turns the wheel at a point, or with no x and y where the pointer is.",
     tool_action, true,
     {{"dy", ARGUMENT_INTEGER, "Notches down; negative is up."},
      {"dx", ARGUMENT_INTEGER, "Notches to the right; negative is left."},
      {X}, {Y}, {HOLD}, AFTERWARDS}},
    {"type", "Types text, in any script, into what has the focus. A newline presses Enter.",
     tool_action, true,
     {{"text", ARGUMENT_STRING, "Exactly what is to come out.", REQUIRED}, AFTERWARDS}},
    {"key", "Presses a key or a chord.", tool_action, true,
     {{"keys", ARGUMENT_STRING, "Such as Enter, Tab, Escape, Page_Down, F5 or ctrl+shift+t.", REQUIRED},
      {"repeat", ARGUMENT_INTEGER, "How many times."}, AFTERWARDS}},
    {"actions",
     "Performs several actions in order, and then returns one picture. Each takes the arguments of "
     "the tool that \"do\" names. down holds a button or a key, up releases one or all, and wait "
     "pauses.",
     tool_actions, true,
     {{"actions", ARGUMENT_OBJECTS,
       "Such as [{\"do\": \"click\", \"x\": 10, \"y\": 20}, {\"do\": \"type\", \"text\": \"hello\"}].",
       REQUIRED, .fields = action_fields},
      AFTERWARDS}},
    {"wait",
     "Waits until the screen differs from the last picture and comes to rest, as while a page "
     "loads, and returns it.",
     tool_wait, false,
     {{"ms", ARGUMENT_INTEGER, "The longest to wait for a change. The default is 2000."},
      {"since", ARGUMENT_INTEGER, "The frame number of the picture to compare with, if not the last."},
      {STABLE}}},
    {"windows", "The visible windows from top to bottom, with their titles and places.", tool_windows},
    {"clipboard", "Returns the text on the clipboard, or puts text there for ctrl+v.",
     tool_clipboard, true,
     {{"text", ARGUMENT_STRING, "What to put there. Leave it out to read."}}},
};
// clang-format on

const struct tool *tools_find(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(tools); i++) {
        if (strcmp(tools[i].name, name) == 0)
            return &tools[i];
    }
    return NULL;
}

static json_t *describe(const struct tool *tool)
{
    return json_pack("{ss ss so s{sb}}", "name", tool->name, "description", tool->description,
                     "inputSchema", arguments_schema(tool->arguments), "annotations",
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
    if (tool->controls && call->options.why_read_only)
        return error_set(err, FAULT_FORBIDDEN, "%s", call->options.why_read_only);
    call->cancellations = call->options.last_pictures->cancellations;
    int status = arguments_check(tool->name, tool->arguments, call->arguments, err);
    return status < 0 ? status : tool->start(call, NULL, err);
}

/* A model repeats what has failed, so it must learn what of that has happened. */
static void fail(struct tool_call *call, struct error *err)
{
    const struct progress *done = &call->progress;
    if (call->action_count == 1)
        batch_unblame(err);
    if (done->acted && done->actions == call->action_count)
        error_describe(err, "Everything was performed, so do not repeat it. Then: %s", err->text);
    else if (done->acted)
        error_describe(err,
                       "%zu of %zu actions were performed, and perhaps a part of the next, so look "
                       "before you go on. Then: %s",
                       done->actions, call->action_count, err->text);
    tool_call_add_text(call, json_of_error(err));
    json_object_set_new(call->result, "isError", json_true());
}

struct job *tool_call_advance(struct tool_call *call, const struct answer *answer)
{
    struct error err = answer ? answer->error : (struct error){0};
    call->job = NULL;
    if (answer && answer->progress.acted)
        call->progress = answer->progress;
    int status = !answer              ? start(call, &err)
                 : answer->status < 0 ? answer->status
                                      : call->next_step(call, answer, &err);
    if (status < 0)
        fail(call, &err);
    return call->job;
}
