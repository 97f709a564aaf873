#include "server/api/step_record.h"

#include <string.h>

#include "base/clock.h"
#include "input/keysyms.h"
#include "server/api/faults.h"
#include "server/api/json_text.h"

void step_record_start(struct step_record *record, const char *kind, const char *name,
                       json_t *arguments, json_t *actions)
{
    *record = (struct step_record){
        .sent = json_pack("{ss so* so*}", kind, name, "arguments", arguments, "actions", actions),
        .outcome = json_object()};
}

void step_record_add_actions(struct step_record *record, const json_t *actions)
{
    json_t *arguments = json_object_get(record->sent, "arguments"), *value;
    const char *name;
    json_object_foreach(json_array_get(actions, 0), name, value)
    {
        json_object_del(arguments, name);
    }
    json_object_del(arguments, "actions");
    json_object_set_new(record->sent, "actions", json_deep_copy(actions));
}

void step_record_note_view(struct step_record *record, const struct view_params *params)
{
    json_t *view = json_pack("{ss* ss* so* so*}", "title", params->title[0] ? params->title : NULL,
                             "monitor", params->monitor[0] ? params->monitor : NULL, "window",
                             params->window ? json_integer(params->window) : NULL, "gray",
                             params->shape.gray ? json_true() : NULL),
           *value;
    /* A tool's arguments are its own, whatever they are called. */
    json_t *query =
        json_object_get(record->sent, "route") ? json_object_get(record->sent, "arguments") : NULL;
    const char *name;
    json_object_foreach(view, name, value)
    {
        json_object_del(query, name);
    }
    if (json_object_size(view) > 0)
        json_object_set(record->outcome, "view", view);
    json_decref(view);
}

void step_record_free(struct step_record *record)
{
    json_decref(record->sent);
    json_decref(record->outcome);
    *record = (struct step_record){0};
}

/* Keys one by one can spell a password, so a character shows only in a shortcut. */
static bool could_spell(const char *keys)
{
    struct chord chord;
    if (!keys || keysyms_of_chord(keys, &chord, &(struct error){0}) < 0)
        return true;
    for (int i = 0; i < chord.count && !keysym_makes_shortcut(chord.keysyms[i]); i++) {
        if (keysym_can_spell(chord.keysyms[i]))
            return true;
    }
    return false;
}

/* These two return whether they have hidden anything that an error could quote. */
static bool hide_secrets(json_t *json);

static bool hide_member(json_t *object, const char *name, json_t *value)
{
    if (json_is_null(value))
        return false;
    if (strcmp(name, "text") == 0) {
        /* A target without it would read as another target. */
        if (json_object_get(object, "do"))
            json_object_del(object, name);
        else
            json_object_set_new(object, name, json_null());
        return true;
    }
    if (strcmp(name, "command") == 0) {
        /* An error quotes only the first string, but that may be a whole command line by mistake.
         */
        const char *first = json_string_value(json_array_get(value, 0));
        size_t length = first ? strcspn(first, " ") : 0;
        bool is_cut = first && first[length];
        json_object_set_new(object, name, json_pack("[s%]", first ? first : "", length));
        return is_cut;
    }
    bool is_keys = !strcmp(name, "keys") || !strcmp(name, "key") || !strcmp(name, "hold");
    if (!is_keys)
        return hide_secrets(value);
    if (!could_spell(json_string_value(value)))
        return false;
    json_object_set_new(object, name, json_string("*"));
    return true;
}

static bool hide_secrets(json_t *json)
{
    bool has_hidden = false;
    for (size_t i = 0; i < json_array_size(json); i++)
        has_hidden |= hide_secrets(json_array_get(json, i));
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe(json, next, name, value)
    {
        has_hidden |= hide_member(json, name, value);
    }
    return has_hidden;
}

/* Returns whether the step's error could quote what is now hidden. */
static bool redact(json_t *step, const struct step_record *record)
{
    /* A secret may be anywhere in what did not parse. */
    if (!record->is_checked) {
        json_object_del(step, "arguments");
        json_object_del(step, "actions");
        return true;
    }
    json_t *failed = json_array_get(json_object_get(step, "actions"), record->progress.actions);
    bool may_quote = hide_secrets(failed);
    may_quote |= hide_secrets(json_object_get(step, "arguments"));
    hide_secrets(step);
    return may_quote;
}

static void set_count(json_t *step, const char *name, int64_t count)
{
    if (count > 0)
        json_object_set_new(step, name, json_integer(count));
}

/* An unscaled view needs only one of its size and its source. */
static void add_view(json_t *step, const struct batch_view *view)
{
    struct rect source = view->source;
    bool is_scaled = source.width != view->width || source.height != view->height;
    if (is_scaled || source.x || source.y)
        json_object_set_new(step, "source",
                            json_pack("[iiii]", source.x, source.y, source.width, source.height));
    if (is_scaled || !json_object_get(step, "source")) {
        set_count(step, "width", view->width);
        set_count(step, "height", view->height);
    }
}

static void add_error(json_t *step, const struct step_record *record, bool is_withheld)
{
    json_object_set_new(
        step, "error",
        is_withheld
            ? json_sprintf("%s: the message could quote typed text, so only --record-text keeps it",
                           fault_report(record->status, &record->error).state)
            : json_of_error(&record->error));
    if (record->status == FAULT_TIMEOUT)
        json_object_set_new(step, "wait", json_string("timeout"));
    if (json_object_get(step, "actions"))
        json_object_set_new(step, "performed", json_integer((json_int_t)record->progress.actions));
}

json_t *step_record_json(const struct step_record *record, int64_t ended_us, bool keeps_text)
{
    json_t *step = json_deep_copy(record->sent);
    if (json_object_size(json_object_get(step, "arguments")) == 0)
        json_object_del(step, "arguments");
    add_view(step, &record->view);
    json_object_update_new(step, json_deep_copy(record->outcome));
    bool is_withheld = !keeps_text && redact(step, record);
    if (record->status < 0)
        add_error(step, record, is_withheld);
    /* What differs from step to step comes last and together, which compresses best. */
    json_object_set_new(step, "ms", json_integer((ended_us - record->began_us) / US_PER_MS));
    set_count(step, "before", record->before);
    set_count(step, "after", record->after);
    return step;
}
