#include "input/batch_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "input/json_bytes.h"
#include "input/keysyms.h"

/* The first `needed` of them must be there. */
static const struct {
    const char *fields[7];
    int needed;
} grammar[ACTION_KIND_COUNT] = {
    [ACTION_MOVE] = {{"x", "y"}, 2},
    [ACTION_CLICK] = {{"x", "y", "button", "count", "hold"}, 0},
    [ACTION_DRAG] = {{"path", "button", "hold"}, 1},
    [ACTION_SCROLL] = {{"dx", "dy", "x", "y", "hold"}, 0},
    [ACTION_TYPE] = {{"text"}, 1},
    [ACTION_KEY] = {{"keys", "repeat"}, 1},
    [ACTION_DOWN] = {{"button", "key", "x", "y"}, 0},
    [ACTION_UP] = {{"button", "key", "x", "y"}, 0},
    [ACTION_WAIT] = {{"ms"}, 1},
};

/* What the actions so far add up to. */
struct totals {
    size_t characters, points, notches, wait_ms;
};

/* NULL for a null too, which is how many programs write what they leave out. */
static const json_t *field(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return json_is_null(value) ? NULL : value;
}

static int index_of(const json_t *value, const char *const *names, int count)
{
    for (int i = 0; json_is_string(value) && i < count; i++) {
        if (names[i] && strcasecmp(names[i], json_string_value(value)) == 0)
            return i;
    }
    return -1;
}

static int check_fields(const json_t *object, enum action_kind kind, struct error *err)
{
    const char *const *fields = grammar[kind].fields;
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)object, name, value)
    {
        bool known = strcmp(name, "do") == 0 || json_is_null(value);
        for (int i = 0; fields[i]; i++)
            known |= strcmp(name, fields[i]) == 0;
        if (known)
            continue;
        error_describe(err, "%s has no field \"%s\": it takes %s", action_names[kind],
                       strlen(name) < 40 ? name : "...", fields[0]);
        for (int i = 1; fields[i]; i++)
            error_describe(err, "%s, %s", err->text, fields[i]);
        return FAULT_INVALID;
    }
    for (int i = 0; i < grammar[kind].needed; i++) {
        if (!field(object, fields[i]))
            return error_set(err, FAULT_INVALID, "%s needs \"%s\"", action_names[kind], fields[i]);
    }
    return 0;
}

static int read_int(const json_t *object, const char *name, int lowest, int highest, int *out,
                    struct error *err)
{
    const json_t *value = field(object, name);
    if (!value)
        return 0;
    double number = json_number_value(value);
    if (!json_is_number(value) || number != floor(number) || number < lowest || number > highest)
        return error_set(err, FAULT_INVALID, "%s must be a whole number from %d to %d", name,
                         lowest, highest);
    *out = (int)number;
    return 0;
}

static int read_numbers(const json_t *object, struct action *action, struct error *err)
{
    if (read_int(object, "count", 1, CLICK_MAX_COUNT, &action->count, err) < 0 ||
        read_int(object, "repeat", 1, KEY_MAX_REPEAT, &action->count, err) < 0 ||
        read_int(object, "dx", -BATCH_MAX_NOTCHES, BATCH_MAX_NOTCHES, &action->dx, err) < 0 ||
        read_int(object, "dy", -BATCH_MAX_NOTCHES, BATCH_MAX_NOTCHES, &action->dy, err) < 0 ||
        read_int(object, "ms", 0, BATCH_MAX_WAIT_MS, &action->wait_ms, err) < 0)
        return FAULT_INVALID;
    if (action->kind == ACTION_SCROLL && !field(object, "dx") && !field(object, "dy"))
        return error_set(err, FAULT_INVALID, "scroll needs \"dx\" or \"dy\"");
    return 0;
}

static bool add_point(struct action *action, const json_t *x, const json_t *y)
{
    action->points[action->point_count++] =
        (struct point){json_number_value(x), json_number_value(y)};
    return json_is_number(x) && json_is_number(y);
}

static int read_points(const json_t *object, struct action *action, struct error *err)
{
    const json_t *path = field(object, "path"), *x = field(object, "x"), *y = field(object, "y");
    if (!path && !x && !y)
        return 0;
    if (!(action->points = calloc(json_array_size(path) + 1, sizeof *action->points)))
        return error_no_memory(err);
    if (!path)
        return add_point(action, x, y)
                   ? 0
                   : error_set(err, FAULT_INVALID, "x and y must both be numbers");
    bool good = json_array_size(path) >= 2;
    for (size_t i = 0; good && i < json_array_size(path); i++) {
        const json_t *pair = json_array_get(path, i);
        good = json_array_size(pair) == 2 &&
               add_point(action, json_array_get(pair, 0), json_array_get(pair, 1));
    }
    return good ? 0
                : error_set(err, FAULT_INVALID,
                            "path must have two points or more, as in [[10, 20], [300, 40]]");
}

static int read_keys(const json_t *object, struct action *action, struct error *err)
{
    static const char *const names[] = {"keys", "key", "hold"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const json_t *value = field(object, names[i]);
        if (json_is_string(value))
            return keysyms_of_chord(json_string_value(value), &action->keys, err);
        if (value)
            return error_set(err, FAULT_INVALID, "%s must be a string, such as \"ctrl+shift\"",
                             names[i]);
    }
    return 0;
}

static int read_button(const json_t *object, struct action *action, struct error *err)
{
    const json_t *value = field(object, "button");
    bool has_key = field(object, "key");
    if (value && has_key)
        return error_set(err, FAULT_INVALID, "give \"button\" or \"key\", not both");
    if (action->kind == ACTION_DOWN && !value && !has_key)
        return error_set(err, FAULT_INVALID, "down needs \"button\" or \"key\"");
    if (action->kind == ACTION_CLICK || action->kind == ACTION_DRAG)
        action->button = BUTTON_LEFT;
    if (!value)
        return 0;
    int button = index_of(value, button_names, BUTTON_COUNT);
    if (button < 0)
        return error_set(err, FAULT_INVALID, "button must be left, middle, right, back or forward");
    action->button = button;
    return 0;
}

static int read_text(const json_t *object, struct action *action, struct error *err)
{
    const json_t *text = field(object, "text");
    if (!json_is_string(text))
        return text ? error_set(err, FAULT_INVALID, "text must be a string") : 0;
    return keysyms_of_text(json_string_value(text), json_string_length(text), &action->text,
                           &action->text_length, err);
}

static int read_action(const json_t *object, struct action *action, struct error *err)
{
    static int (*const readers[])(const json_t *, struct action *, struct error *) = {
        read_numbers, read_points, read_button, read_keys, read_text};
    int kind = index_of(field(object, "do"), action_names, ACTION_KIND_COUNT);
    if (kind < 0)
        return error_set(err, FAULT_INVALID,
                         "expected an object whose \"do\" is move, click, drag, scroll, type, key, "
                         "down, up or wait");
    *action = (struct action){.kind = kind, .count = 1};
    int status = check_fields(object, action->kind, err);
    for (size_t i = 0; i < COUNT_OF(readers) && status == 0; i++)
        status = readers[i](object, action, err);
    return status;
}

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
    return 0;
}

int batch_from_text(struct batch *out, const char *text, size_t size, struct error *err)
{
    json_error_t fault;
    json_t *actions =
        json_of_bytes(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
    if (!actions) {
        /* jansson quotes the text at the fault, which may be a password on its way to a log. */
        const char *quote = strstr(fault.text, " near ");
        *out = (struct batch){0};
        return error_set(
            err, FAULT_INVALID, "the actions are not valid JSON, at line %d, column %d: %.*s",
            fault.line, fault.column,
            (int)(quote ? (size_t)(quote - fault.text) : strlen(fault.text)), fault.text);
    }
    int status = batch_from_json(out, actions, err);
    json_decref(actions);
    return status;
}
