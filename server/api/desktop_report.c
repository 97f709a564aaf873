#include "server/api/desktop_report.h"

#include <string.h>

#include "server/api/report.h"

static const char *const type_names[WINDOW_TYPE_COUNT] = {
    [WINDOW_TYPE_NORMAL] = "normal",
    [WINDOW_TYPE_DIALOG] = "dialog",
    [WINDOW_TYPE_MENU] = "menu",
    [WINDOW_TYPE_TOOLTIP] = "tooltip",
    [WINDOW_TYPE_NOTIFICATION] = "notification",
    [WINDOW_TYPE_SPLASH] = "splash",
    [WINDOW_TYPE_UTILITY] = "utility",
    [WINDOW_TYPE_DOCK] = "dock",
    [WINDOW_TYPE_DESKTOP] = "desktop",
    [WINDOW_TYPE_POPUP] = "popup",
};

json_t *report_window(const struct window *window, struct rect place, bool with_pid)
{
    json_t *json = json_pack("{sI ss ss}", "id", (json_int_t)window->id, "key", window->key,
                             "title", window->title);
    json_t *pid = !with_pid ? NULL : window->pid ? json_integer(window->pid) : json_null();
    json_t *facts =
        json_pack("{ss so* ss sb sb sb sb sb}", "class", window->class_name, "pid", pid, "type",
                  type_names[window->type], "visible", !window->is_hidden, "focused",
                  window->is_focused, "minimised", window->is_minimised, "maximised",
                  window->is_maximised, "fullscreen", window->is_fullscreen);
    bool has_place = json_object_update_new(json, report_rect(place)) == 0;
    if (json_object_update_new(json, facts) == 0 && has_place)
        return json;
    json_decref(json);
    return NULL;
}

json_t *report_program(const struct launched_program *program)
{
    const char *signal = program->signal ? sigabbrev_np(program->signal) : NULL;
    return json_pack("{si ss so so* ss}", "pid", program->pid, "program", program->name, "status",
                     program->has_exited ? json_integer(program->status) : json_null(), "signal",
                     signal ? json_sprintf("SIG%s", signal) : NULL, "output", program->output);
}
