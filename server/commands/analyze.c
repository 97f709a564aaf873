#include "base/clock.h"
#include "server/commands/commands.h"
#include "server/commands/feed.h"
#include "server/commands/json_line.h"
#include "server/report/report.h"

static int print_frame(struct feed *feed, struct segment_limits limits, struct error *err)
{
    struct histogram histogram;
    int status =
        feed->engine->ops->histogram(feed->engine, &feed->view.picture, limits, &histogram, err);
    if (status < 0)
        return status;
    json_t *line = json_pack("{sI sf}", "frame", (json_int_t)feed->frame_count, "time_s",
                             (double)(feed->time_us - feed->first_time_us) / US_PER_S);
    if (json_object_update_new(line, report_histogram(&histogram)) < 0) {
        json_decref(line);
        return error_no_memory(err);
    }
    return json_line_print(stdout, line, err);
}

int command_analyze(const struct invocation *call, struct error *err)
{
    struct feed feed;
    int status = feed_open(&feed, &call->settings, false, err);
    while (status >= 0 && (status = feed_next(&feed, err)) > FEED_END) {
        if (status == FEED_FRAME)
            status = print_frame(&feed, call->settings.segment_limits, err);
        feed_show_progress(&feed, "");
    }
    feed_close(&feed);
    return status;
}
