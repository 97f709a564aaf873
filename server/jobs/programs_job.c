/* The programs that `launch` has started: their list, and their exits. */
#include <string.h>

#include "server/api/desktop_report.h"
#include "server/api/names.h"
#include "server/api/text.h"
#include "server/jobs/jobs.h"

#define REAP_INTERVAL_US (100 * US_PER_MS)

static const char *last_line(const char *text)
{
    const char *line = text;
    for (const char *at = text; (at = strchr(at, '\n'));) {
        at += strspn(at, " \t\r\n");
        line = *at ? at : line;
    }
    return line;
}

void programs_follow(struct jobs *jobs)
{
    struct scene *scene = jobs->scene;
    struct launcher *launcher = scene->display.launcher;
    if (!launcher || !launcher_is_busy(launcher))
        return;
    for (struct launched_program program; launcher_next_exit(launcher, &program);) {
        json_t *event = json_pack("{ss}", "event", "exit");
        json_object_update_new(event, report_program(&program));
        timeline_add_event(jobs->feeds, event);
    }
    scheduler_wake_at(scene->scheduler, scene->scheduler->now_us + REAP_INTERVAL_US);
}

void programs_explain(const struct job *job, struct error *err)
{
    struct launcher *launcher = job->jobs->scene->display.launcher;
    struct bytes list = {0};
    if (launcher && job->caller.has_control)
        launcher_list(launcher, &list, &(struct error){0});
    const struct launched_program *last =
        list.size ? (const struct launched_program *)(list.data + list.size) - 1 : NULL;
    if (last && last->status && !last->was_terminated) {
        message_append(err,
                       ". The last program launched has exited with status %d: ", last->status);
        message_append_quoted(err, last_line(last->output));
    }
    bytes_free(&list);
}

static int answer(struct job *job, struct error *err)
{
    struct launcher *launcher = job->jobs->scene->display.launcher;
    struct bytes list = {0};
    int status = launcher ? launcher_list(launcher, &list, err) : 0;
    const struct launched_program *programs = (const struct launched_program *)list.data;
    json_t *array = status < 0 ? NULL : json_array();
    for (size_t i = 0; array && i < list.size / sizeof *programs; i++) {
        json_t *json = report_program(&programs[i]);
        json_object_set_new(json, "running", json_boolean(programs[i].is_running));
        json_array_append_new(array, json);
    }
    bytes_free(&list);
    return job_give_json(job, json_pack("{so}", "programs", array), err);
}

struct job *programs_job_new(void)
{
    static const struct step steps[] = {{answer}, {0}};
    static const struct job_kind kind = {.steps = steps};
    return job_new(&kind, sizeof(struct job));
}
