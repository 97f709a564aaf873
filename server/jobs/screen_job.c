/* The monitors, the windows and the pointer. */
#include "server/api/report.h"
#include "server/jobs/jobs.h"

/* Adds the place to `json`, and takes that. */
static json_t *with_place(json_t *json, struct rect place)
{
    if (json_object_update_new(json, report_rect(place)) == 0)
        return json;
    json_decref(json);
    return NULL;
}

static int answer(struct job *job, struct error *err)
{
    const struct scene *scene = job->jobs->scene;
    const struct screen_layout *layout;
    int status = source_describe(scene->display.source, &layout, err);
    if (status < 0)
        return source_status(scene->display.source)->online ? status : surfaces_offline(scene, err);
    json_t *monitors = json_array(), *windows = json_array();
    for (int i = 0; i < layout->monitor_count; i++) {
        const struct monitor *monitor = &layout->monitors[i];
        json_t *json = json_pack("{ss sb}", "name", monitor->name, "primary", monitor->primary);
        json_array_append_new(monitors, with_place(json, monitor->place));
    }
    for (int i = 0; i < layout->window_count; i++) {
        const struct window *window = &layout->windows[i];
        if (window->is_hidden)
            continue;
        json_t *json = json_pack("{sI ss ss}", "id", (json_int_t)window->id, "key", window->key,
                                 "title", window->title);
        json_array_append_new(windows, with_place(json, window->place));
    }
    json_t *pointer = layout->has_pointer
                          ? json_pack("{si si}", "x", layout->pointer_x, "y", layout->pointer_y)
                          : json_null();
    json_t *max_size = layout->max_width ? json_pack("{si si}", "width", layout->max_width,
                                                     "height", layout->max_height)
                                         : json_null();
    json_t *can =
        json_pack("{sb sb sb sb sb}", "list_windows", layout->can.list_windows, "view_windows",
                  layout->can.view_windows, "separate_pointer", layout->can.separate_pointer,
                  "input", layout->can.input, "clipboard", layout->can.clipboard);
    return job_give_json(job,
                         json_pack("{si si so so so so so}", "width", layout->width, "height",
                                   layout->height, "max_size", max_size, "monitors", monitors,
                                   "windows", windows, "pointer", pointer, "can", can),
                         err);
}

struct job *screen_job_new(void)
{
    static const struct step steps[] = {{answer, job_always}, {0}};
    static const struct job_kind kind = {.steps = steps};
    return job_new(&kind, sizeof(struct job));
}
