#include "server/jobs/step_outcome.h"

#include <math.h>

#include "server/api/report.h"

#define FOUND_MAX 10

/* Takes the value. Of an MCP call's jobs, the first that says it is the one that the model hears.
 */
static void note(struct step_record *record, const char *name, json_t *value)
{
    if (!json_object_get(record->outcome, name))
        json_object_set(record->outcome, name, value);
    json_decref(value);
}

static void note_found(struct step_record *record, json_t *found)
{
    if (json_array_size(found) > 0)
        note(record, "found", json_incref(found));
    json_decref(found);
}

/* From the screen's pixels to those of the view. */
static struct point in_view(const struct batch_view *view, double x, double y)
{
    return (struct point){(x - view->source.x) * view->width / view->source.width,
                          (y - view->source.y) * view->height / view->source.height};
}

static json_t *describe_target(const struct batch_view *view, const struct action *action,
                               size_t index)
{
    struct rect place = action->targets[index].found;
    struct point from = in_view(view, place.x, place.y),
                 to = in_view(view, place.x + place.width, place.y + place.height);
    int left = (int)floor(from.x), top = (int)floor(from.y);
    json_t *json =
        report_rect((struct rect){left, top, (int)ceil(to.x) - left, (int)ceil(to.y) - top});
    if (index < action->point_count) {
        struct point point =
            in_view(view, action->points[index].x + 0.5, action->points[index].y + 0.5);
        json_object_set_new(json, "point",
                            json_pack("[ii]", (int)floor(point.x), (int)floor(point.y)));
    }
    return json;
}

static void note_batch(struct step_record *record, const struct batch *batch)
{
    json_t *found = json_array();
    for (size_t i = 0; i < batch->count && record->view.width; i++) {
        const struct action *action = &batch->actions[i];
        for (size_t j = 0; j < action->target_count && !rect_is_empty(action->targets[j].found);
             j++) {
            json_t *json = describe_target(&record->view, action, j);
            json_object_set_new(json, "action", json_integer((json_int_t)i));
            json_array_append_new(found, json);
        }
        if (action->kind == ACTION_WAIT && action->target_count && record->status == 0)
            note(record, "wait", json_string("met"));
    }
    note_found(record, found);
}

/* An element's text is not among these, as it may have been typed. */
static void note_matches(struct step_record *record, const json_t *matches)
{
    static const char *const kept[] = {"x",    "y",    "width", "height",
                                       "role", "name", "title", "score"};
    json_t *found = json_array();
    for (size_t i = 0; i < json_array_size(matches) && i < FOUND_MAX; i++) {
        json_t *json = json_object();
        for (size_t j = 0; j < COUNT_OF(kept); j++)
            json_object_set(json, kept[j], json_object_get(json_array_get(matches, i), kept[j]));
        json_array_append_new(found, json);
    }
    note_found(record, found);
}

void step_outcome_note(const struct job *job)
{
    static const char *const outcomes[] = {
        [WAIT_MET] = "met", [WAIT_TIMED_OUT] = "timeout", [WAIT_UNCHANGED] = "unchanged"};
    struct step_record *record = job->record;
    const struct answer *answer = &job->answer;
    if (answer->outcome != WAIT_PENDING)
        note(record, "wait", json_string(outcomes[answer->outcome]));
    if (json_object_get(answer->json, "changed_pixels"))
        note(record, "result", json_incref(answer->json));
    note_matches(record, json_object_get(answer->json, "matches"));
    if (answer->outcome == WAIT_MET) { /* else they were only listed */
        note_matches(record, json_object_get(answer->json, "elements"));
        note_matches(record, json_object_get(answer->json, "windows"));
    }
    if (!job->input)
        return;
    const struct seat_task *task = &job->input->task;
    if (task->kind == SEAT_ACT) {
        record->progress = answer->progress;
        note_batch(record, &task->batch);
    }
    const struct clipboard_content *content = &task->clipboard.content;
    if (task->kind == SEAT_READ_CLIPBOARD && content->format == CLIPBOARD_TEXT &&
        content->data.size && job->jobs->scene->settings->record_text)
        note(record, "result",
             json_pack("{ss%}", "text", (char *)content->data.data, content->data.size));
}
