#include "server/api/actions.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input/keysyms.h"
#include "server/api/json_text.h"
#include "server/api/parameters.h"
#include "server/api/targets.h"
#include "server/api/text.h"

/* An action as it is read. The fields that need converting lie beside it. */
struct action_fields {
    struct action action;
    struct point point; /* NAN if absent */
    int button;         /* an index in button_names, or -1 */
    int change;         /* an index in change_names, or -1 */
    int ms;             /* or -1 */
    int id;             /* of a window, or 0 */
    const json_t *path, *keys, *text, *command;
    const json_t *target, *to, *gone, *title;
};

/* From BUTTON_LEFT on. */
static const char *const button_names[] = {"left", "middle", "right", "back", "forward", NULL};

/* From WINDOW_FOCUS on. */
static const char *const change_names[] = {"focus",   "minimise", "maximise",
                                           "restore", "close",    NULL};

#define SIDE_MAX 32767

// clang-format off
#define FIELD_OWNER struct action_fields
#define REQUIRED .is_required = true
#define X "x", "Pixels from the left edge of the screenshot.", STORED_AS(NUMBER, point.x)
#define Y "y", "Pixels from its top edge.", STORED_AS(NUMBER, point.y)
#define KEYS STORED_AS(STRING, keys), .example = "\"ctrl+shift\""
#define HOLD "hold", "Keys to hold meanwhile, such as shift or ctrl+alt.", KEYS
#define KEY "key", "For down and up: a name, as in keys.", KEYS
#define BUTTON "button", "The default is left.", STORED_CHOICE(button, button_names), .default_text = "left"
#define OR_BUTTON "button", "For down and up, instead of a key.", STORED_CHOICE(button, button_names)
#define ON "on", "A target instead of a point, such as {\"name\": \"OK\"}.", STORED_TARGET(target)
#define MS STORED_INT(ms, 0, TARGET_MAX_WAIT_MS)
#define TIMEOUT "ms", "The longest to wait for a target. The default is " TEXT_OF(WAIT_DEFAULT_TIMEOUT_MS) ".", MS, \
    .is_for_programs = true
#define SIDE(member, lowest) STORED_INT(action.placement.member, lowest, SIDE_MAX)
#define NOTCHES(member) STORED_INT(action.member, -BATCH_MAX_NOTCHES, BATCH_MAX_NOTCHES), .default_text = "0"

const struct action_spec action_table[ACTION_KIND_COUNT] = {
    [ACTION_MOVE] = {"move", "Moves the pointer, as for a tooltip or a menu that opens on hover.",
        "\"x\": 10, \"y\": 20", 2,
        FIELD_LIST({X}, {Y}, {ON}, {TIMEOUT})},
    [ACTION_CLICK] = {"click", "Clicks at a point or on a target, or with neither where the pointer is.",
        "\"x\": 10, \"y\": 20", 2,
        FIELD_LIST({X}, {Y}, {ON}, {BUTTON},
                   {"count", "2 for a double click, 3 for a triple.",
                    STORED_INT(action.count, 1, CLICK_MAX_COUNT), .default_text = "1"},
                   {HOLD}, {TIMEOUT})},
    [ACTION_DRAG] = {"drag", "Presses a button at the first point, moves through the rest, and releases it.",
        "\"path\": [[10, 20], [300, 40]]", 1,
        FIELD_LIST({"path", "Two points or more, such as [[10, 20], [300, 40]].",
                    STORED_AS(PATH, path), .example = "[[10, 20], [300, 40]]"},
                   {ON}, {"to", "With on, instead of path: the target to drop it on.", STORED_TARGET(to)},
                   {BUTTON}, {HOLD}, {TIMEOUT})},
    [ACTION_SCROLL] = {"scroll", "Turns the wheel at a point or on a target, or with neither where the pointer is.",
        "\"dy\": 3", 1,
        FIELD_LIST({"dy", "Wheel notches down; negative is up.", NOTCHES(dy)},
                   {"dx", "Notches to the right; negative is left.", NOTCHES(dx)},
                   {X}, {Y}, {ON}, {HOLD}, {TIMEOUT})},
    [ACTION_TYPE] = {"type", "Types text, in any language, into the focused window. A newline presses Enter.",
        "\"text\": \"Grüße, 世界\\n\"", 1,
        FIELD_LIST({"text", "The exact text to type.", STORED_AS(STRING, text), REQUIRED})},
    [ACTION_KEY] = {"key", "Presses a key or a shortcut.",
        "\"keys\": \"ctrl+s\"", 1,
        FIELD_LIST({"keys", "Such as Enter, Tab, Escape, Page_Down, F5 or ctrl+shift+t.", KEYS, REQUIRED},
                   {"repeat", "How many presses.", STORED_INT(action.count, 1, KEY_MAX_REPEAT)})},
    [ACTION_DOWN] = {"down", "Holds a key or a button until up, or for 10 s, or for the batch's lease.",
        "\"key\": \"shift\"", 1,
        FIELD_LIST({KEY}, {OR_BUTTON}, {X}, {Y})},
    [ACTION_UP] = {"up", "Releases a key or a button. With neither, it releases everything.",
        "\"key\": \"shift\"", 1,
        FIELD_LIST({KEY}, {OR_BUTTON}, {X}, {Y})},
    [ACTION_WAIT] = {"wait", "Pauses, or waits for a target. Later batches wait too, but other requests do not.",
        "\"ms\": 100", 1,
        FIELD_LIST({"ms", "The pause. With a target, the longest to wait for it.", MS},
                   {"for", "Wait until this target is there.", STORED_TARGET(target)},
                   {"gone", "Wait until this target is not there.", STORED_TARGET(gone)})},
    [ACTION_WINDOW] = {"window", "Focuses, minimises, maximises, restores, closes, moves or resizes a window.",
        "\"title\": \"Editor\", \"state\": \"focus\"", 2,
        FIELD_LIST({"title", "Its title, or a part of that.", STORED_AS(STRING, title)},
                   {"state", "What to do with it.", STORED_CHOICE(change, change_names)},
                   {"id", "The window's id, instead of its title.", STORED_INT(id, 1, INT_MAX)},
                   {"x", "Where its left edge goes.", SIDE(x, -SIDE_MAX)},
                   {"y", "Where its top edge goes.", SIDE(y, -SIDE_MAX)},
                   {"width", "Its new width.", SIDE(width, 1)},
                   {"height", "Its new height.", SIDE(height, 1)},
                   {TIMEOUT})},
    [ACTION_RESIZE] = {"resize", "Resizes the screen, in its own pixels.",
        "\"width\": 1280, \"height\": 800", 2,
        FIELD_LIST({"width", "Its new width.", SIDE(width, 1), REQUIRED},
                   {"height", "Its new height.", SIDE(height, 1), REQUIRED})},
    [ACTION_LAUNCH] = {"launch", "Starts a program. No shell reads the command.",
        "\"command\": [\"mousepad\", \"a.txt\"]", 1,
        FIELD_LIST({"command", "The program, and then its arguments.", STORED_AS(STRINGS, command),
                    REQUIRED, .example = "[\"mousepad\", \"a.txt\"]"})},
    [ACTION_TERMINATE] = {"terminate", "Ends a program that launch has started.",
        "\"pid\": 4321", 1,
        FIELD_LIST({"pid", "Its process, as the reply to launch gives it.",
                    STORED_INT(action.pid, 1, INT_MAX), REQUIRED, .is_for_programs = true})},
};
// clang-format on

const struct action_spec *action_find(const char *name)
{
    for (int kind = 0; name && kind < ACTION_KIND_COUNT; kind++) {
        if (strcasecmp(action_table[kind].name, name) == 0)
            return &action_table[kind];
    }
    return NULL;
}

/* The field "do", whose choices it puts in `names`. */
static struct field kind_field(const char *names[ACTION_KIND_COUNT + 1])
{
    for (int kind = 0; kind <= ACTION_KIND_COUNT; kind++)
        names[kind] = kind < ACTION_KIND_COUNT ? action_table[kind].name : NULL;
    return (struct field){"do", .type = FIELD_CHOICE, .choices = names, .is_required = true};
}

json_t *actions_schema(enum schema_reader reader)
{
    const char *names[ACTION_KIND_COUNT + 1];
    json_t *schema = fields_schema((struct field[]){kind_field(names), {0}}, reader);
    for (int kind = 0; kind < ACTION_KIND_COUNT; kind++) {
        json_t *own = fields_schema(action_table[kind].fields, reader);
        json_object_update_missing(json_object_get(schema, "properties"),
                                   json_object_get(own, "properties"));
        json_decref(own);
    }
    return schema;
}

static int check_aim(const struct action_fields *fields, struct error *err)
{
    enum action_kind kind = fields->action.kind;
    bool has_point = !isnan(fields->point.x);
    if (has_point == isnan(fields->point.y))
        return error_set(err, FAULT_INVALID, "x and y must both be numbers");
    if (has_point && fields->target)
        return error_set(err, FAULT_INVALID, "give \"on\" or x and y, not both");
    if (kind == ACTION_MOVE && !has_point && !fields->target)
        return error_set(err, FAULT_INVALID, "move needs \"x\" and \"y\", or \"on\"");
    if (kind == ACTION_DRAG && (!fields->target != !fields->to || !fields->path == !fields->to))
        return error_set(err, FAULT_INVALID, "drag needs \"path\", or else \"on\" and \"to\"");
    if (kind != ACTION_WAIT)
        return 0;
    if (fields->target && fields->gone)
        return error_set(err, FAULT_INVALID, "give \"for\" or \"gone\", not both");
    if (!fields->target && !fields->gone && fields->ms < 0)
        return error_set(err, FAULT_INVALID, "wait needs \"ms\", \"for\" or \"gone\"");
    return 0;
}

static const struct rect no_placement = {PLACEMENT_KEEP, PLACEMENT_KEEP, PLACEMENT_KEEP,
                                         PLACEMENT_KEEP};

static int check_window(const struct action_fields *fields, struct error *err)
{
    enum window_change change = WINDOW_FOCUS + fields->change;
    bool is_placed = !rect_equal(fields->action.placement, no_placement);
    if (!fields->title == !fields->id)
        return error_set(err, FAULT_INVALID, "window needs either \"title\" or \"id\"");
    if (change == WINDOW_UNCHANGED && !is_placed)
        return error_set(err, FAULT_INVALID, "window needs \"state\", or x, y, width or height");
    if (is_placed && change != WINDOW_UNCHANGED && change != WINDOW_FOCUS &&
        change != WINDOW_RESTORE)
        return error_set(err, FAULT_INVALID, "x, y, width and height cannot go with %s",
                         change_names[fields->change]);
    return 0;
}

/* The rules that concern several fields. */
static int check_combination(const struct action_fields *fields, const json_t *object,
                             struct error *err)
{
    enum action_kind kind = fields->action.kind;
    bool has_button = fields->button >= 0;
    if (check_aim(fields, err) < 0 || (kind == ACTION_WINDOW && check_window(fields, err) < 0))
        return FAULT_INVALID;
    if (kind == ACTION_SCROLL && !json_is_number(json_object_get(object, "dx")) &&
        !json_is_number(json_object_get(object, "dy")))
        return error_set(err, FAULT_INVALID, "scroll needs \"dx\" or \"dy\"");
    if ((kind == ACTION_DOWN || kind == ACTION_UP) && has_button && fields->keys)
        return error_set(err, FAULT_INVALID, "give \"button\" or \"key\", not both");
    if (kind == ACTION_DOWN && !has_button && !fields->keys)
        return error_set(err, FAULT_INVALID, "down needs \"button\" or \"key\"");
    return 0;
}

static int convert_points(const struct action_fields *fields, struct action *action,
                          struct error *err)
{
    size_t count = fields->path ? json_array_size(fields->path) : !isnan(fields->point.x);
    if (action->kind != ACTION_WAIT && action->kind != ACTION_WINDOW)
        count += action->target_count;
    if (count == 0)
        return 0;
    if (!(action->points = calloc(count, sizeof *action->points)))
        return error_no_memory(err);
    action->point_count = count;
    action->points[0] = fields->point;
    for (size_t i = 0; fields->path && i < count; i++)
        json_unpack(json_array_get(fields->path, i), "[FF]", &action->points[i].x,
                    &action->points[i].y);
    return 0;
}

static int convert_targets(const struct action_fields *fields, struct action *action,
                           struct error *err)
{
    const json_t *target = fields->gone ? fields->gone : fields->target;
    if (!target && !fields->title) {
        action->wait_ms = action->kind == ACTION_WAIT ? fields->ms : 0;
        return 0;
    }
    size_t count = fields->to ? 2 : 1;
    if (!(action->targets = calloc(count, sizeof *action->targets)))
        return error_no_memory(err);
    action->target_count = count;
    action->timeout_ms = fields->ms < 0 ? WAIT_DEFAULT_TIMEOUT_MS : fields->ms;
    action->awaits_absence = fields->gone;
    json_t *window = json_pack("{sO*}", "title", fields->title);
    int status = target_from_json(&action->targets[0], target ? target : window, err);
    json_decref(window);
    return status < 0 || !fields->to ? status
                                     : target_from_json(&action->targets[1], fields->to, err);
}

static int convert_command(const json_t *command, struct action *action, struct error *err)
{
    if (json_string_length(json_array_get(command, 0)) == 0)
        return error_set(err, FAULT_INVALID, "command names no program");
    if (!(action->command = calloc(json_array_size(command) + 1, sizeof *action->command)))
        return error_no_memory(err);
    for (size_t i = 0; i < json_array_size(command); i++) {
        if (!(action->command[i] = strdup(json_string_value(json_array_get(command, i)))))
            return error_no_memory(err);
    }
    return 0;
}

static int convert(const struct action_fields *fields, struct action *action, struct error *err)
{
    *action = fields->action;
    action->button = fields->button < 0 ? BUTTON_NONE : BUTTON_LEFT + fields->button;
    action->change = fields->change < 0 ? WINDOW_UNCHANGED : WINDOW_FOCUS + fields->change;
    action->window = (uint32_t)fields->id;
    int status = convert_targets(fields, action, err);
    if (status == 0)
        status = convert_points(fields, action, err);
    if (status == 0 && fields->command)
        status = convert_command(fields->command, action, err);
    if (status == 0 && fields->keys)
        status = keysyms_of_chord(json_string_value(fields->keys), &action->keys, err);
    if (status == 0 && fields->text)
        status = keysyms_of_text(json_string_value(fields->text), json_string_length(fields->text),
                                 &action->text, &action->text_length, err);
    return status;
}

static int read_action(json_t *object, struct action *action, struct error *err)
{
    const struct action_spec *spec = action_find(json_string_value(json_object_get(object, "do")));
    const char *names[ACTION_KIND_COUNT + 1];
    if (!spec)
        return error_set(err, FAULT_INVALID, "expected an object whose \"do\" is %s",
                         text_of_choices(kind_field(names).choices).text);
    json_t *members = json_copy(object);
    if (!members)
        return error_no_memory(err);
    json_object_del(members, "do");
    int status = fields_check_names(spec->fields, members, spec->name, "field", err);
    json_decref(members);

    struct action_fields fields = {
        {.kind = (enum action_kind)(spec - action_table), .count = 1, .placement = no_placement},
        {NAN, NAN},
        .button = -1,
        .change = -1,
        .ms = -1};
    if (status == 0)
        status = fields_read_json(spec->fields, object, spec->name, &fields, err);
    if (status == 0)
        status = check_combination(&fields, object, err);
    return status < 0 ? status : convert(&fields, action, err);
}

/* What the actions so far add up to. */
struct totals {
    size_t characters, points, notches, wait_ms;
};

static int add_up(size_t *total, size_t more, size_t limit, const char *what, struct error *err)
{
    *total += more;
    if (*total <= limit)
        return 0;
    return error_set(err, FAULT_INVALID, "the batch is over the limit of %zu %s", limit, what);
}

static int check_totals(struct totals *totals, const struct action *action, struct error *err)
{
    size_t notches = (size_t)abs(action->dx) + (size_t)abs(action->dy);
    if (add_up(&totals->characters, action->text_length, BATCH_MAX_CHARACTERS, "characters", err) ||
        add_up(&totals->points, action->point_count, BATCH_MAX_POINTS, "points", err) ||
        add_up(&totals->notches, notches, BATCH_MAX_NOTCHES, "notches", err) ||
        add_up(&totals->wait_ms, (size_t)action->wait_ms, BATCH_MAX_WAIT_MS, "ms of waits", err))
        return FAULT_INVALID;
    return 0;
}

int batch_from_json(struct batch *out, const json_t *actions, struct error *err)
{
    *out = (struct batch){0};
    size_t count = json_array_size(actions);
    if (!json_is_array(actions))
        return error_set(err, FAULT_INVALID,
                         "expected an array of actions, such as [{\"do\": \"click\", \"x\": 10, "
                         "\"y\": 20}]");
    if (count > BATCH_MAX_ACTIONS)
        return error_set(err, FAULT_INVALID, "the batch is over the limit of %d actions",
                         BATCH_MAX_ACTIONS);
    if (!(out->actions = calloc(count + 1, sizeof *out->actions)))
        return error_no_memory(err);
    out->count = count;
    struct totals totals = {0};
    for (size_t i = 0; i < count; i++) {
        int status = read_action(json_array_get(actions, i), &out->actions[i], err);
        if (status == 0)
            status = check_totals(&totals, &out->actions[i], err);
        if (status < 0)
            return batch_blame(i, status, err);
    }
    batch_select_part(out, 0);
    return 0;
}

int batch_check_launch(const struct batch *batch, bool allows_launch, struct error *err)
{
    if (allows_launch || !(batch_has(batch, ACTION_LAUNCH) || batch_has(batch, ACTION_TERMINATE)))
        return 0;
    return error_set(err, FAULT_FORBIDDEN, "launch is off: start tilecast with --allow-launch");
}

int batch_from_text(struct batch *out, const char *text, size_t size, struct error *err)
{
    json_error_t syntax;
    json_t *actions =
        json_of_bytes(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &syntax);
    if (!actions) {
        /* jansson quotes the text at the fault, which may be a password on its way to a log. */
        const char *quote = strstr(syntax.text, " near ");
        *out = (struct batch){0};
        return error_set(
            err, FAULT_INVALID, "the actions are not valid JSON, at line %d, column %d: %.*s",
            syntax.line, syntax.column,
            (int)(quote ? (size_t)(quote - syntax.text) : strlen(syntax.text)), syntax.text);
    }
    int status = batch_from_json(out, actions, err);
    json_decref(actions);
    return status;
}

/* Keys one by one can spell a password, so a character shows only in a shortcut. */
static void summarize_keys(FILE *out, const struct chord *chord)
{
    bool is_shortcut = false;
    for (int i = 0; i < chord->count; i++) {
        uint32_t keysym = chord->keysyms[i];
        char name[64] = "*";
        if (is_shortcut || !keysym_can_spell(keysym))
            xkb_keysym_get_name(keysym, name, sizeof name);
        fprintf(out, "%c%s", i ? '+' : ' ', name);
        is_shortcut |= keysym_makes_shortcut(keysym);
    }
}

static void summarize(FILE *out, const struct action *action, bool is_placed)
{
    fputs(action_table[action->kind].name, out);
    summarize_keys(out, &action->keys);
    if (action->button > BUTTON_LEFT)
        fprintf(out, " %s", button_names[action->button - BUTTON_LEFT]);
    if (action->count > 1)
        fprintf(out, " x%d", action->count);
    if (is_placed && action->point_count > 1)
        fprintf(out, " %g,%g to", action->points[0].x, action->points[0].y);
    if (is_placed && action->point_count) {
        struct point last = action->points[action->point_count - 1];
        fprintf(out, " %g,%g", last.x, last.y);
    }
    if (action->kind == ACTION_SCROLL)
        fprintf(out, " by %d,%d", action->dx, action->dy);
    if (action->kind == ACTION_WAIT && action->target_count)
        fputs(action->awaits_absence ? " until a target is gone" : " for a target", out);
    else if (action->kind == ACTION_WAIT)
        fprintf(out, " %d ms", action->wait_ms);
    if (action->change)
        fprintf(out, " %s", change_names[action->change - WINDOW_FOCUS]);
    if (action->kind == ACTION_RESIZE)
        fprintf(out, " %dx%d", action->placement.width, action->placement.height);
}

void batch_summarize(const struct batch *batch, char *out, size_t capacity)
{
    out[0] = '\0';
    FILE *line = fmemopen(out, capacity, "w");
    if (!line)
        return;
    for (size_t i = 0; i < batch->count; i++) {
        fputs(i ? "; " : "", line);
        summarize(line, &batch->actions[i], i < batch->end);
    }
    fclose(line);
    out[capacity - 1] = '\0';
}
