#include "base/clock.h"
#include "server/api/report.h"
#include "server/commands/commands.h"
#include "server/commands/intake.h"
#include "server/commands/json_line.h"

static int print_frame(struct intake *intake, struct segment_limits limits, struct error *err)
{
    struct histogram histogram;
    int status = intake->scene.engine->ops->histogram(intake->scene.engine, &intake->view->picture,
                                                      limits, &histogram, err);
    if (status < 0)
        return status;
    json_t *line = json_pack("{sI sf}", "frame", (json_int_t)intake->frame_count, "time_s",
                             (double)(intake->time_us - intake->first_time_us) / US_PER_S);
    if (json_object_update_new(line, report_histogram(&histogram)) < 0) {
        json_decref(line);
        return error_no_memory(err);
    }
    return json_line_print(stdout, line, err);
}

int command_analyze(const struct invocation *call, struct error *err)
{
    struct intake intake;
    int status = intake_open(&intake, &call->settings, false, err);
    while (status >= 0 && (status = intake_next(&intake, err)) > INTAKE_END) {
        if (status == INTAKE_FRAME)
            status = print_frame(&intake, call->settings.segment_limits, err);
        intake_show_progress(&intake, "");
    }
    intake_close(&intake);
    return status;
}
