#include "base/clock.h"
#include "server/api/report.h"
#include "server/commands/commands.h"
#include "server/commands/frame_reader.h"

static int print_frame(struct frame_reader *reader, struct segment_limits limits, struct error *err)
{
    struct histogram histogram;
    int status = reader->scene.engine->ops->histogram(reader->scene.engine, &reader->view->picture,
                                                      limits, &histogram, err);
    if (status < 0)
        return status;
    json_t *line = json_pack("{sI sf}", "frame", (json_int_t)reader->frame_count, "time_s",
                             (double)(reader->time_us - reader->first_time_us) / US_PER_S);
    if (json_object_update_new(line, report_histogram(&histogram)) < 0) {
        json_decref(line);
        return error_no_memory(err);
    }
    return report_print(stdout, line, err);
}

int command_analyze(const struct invocation *call, struct error *err)
{
    struct frame_reader reader;
    int status = frame_reader_open(&reader, &call->settings, false, err);
    while (status >= 0 && (status = frame_reader_next(&reader, err)) > FRAME_END) {
        if (status == FRAME_NEW)
            status = print_frame(&reader, call->settings.segment_limits, err);
        frame_reader_show_progress(&reader, "");
    }
    frame_reader_close(&reader);
    return status;
}
