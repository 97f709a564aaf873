#include <stdio.h>

#include "lib/view_stream.h"
#include "server/commands/commands.h"
#include "server/commands/feed.h"
#include "server/commands/recording.h"

static int add_frame(struct recording *recording, struct feed *feed, struct view_stream *stream,
                     struct error *err)
{
    struct message message;
    int changed = view_stream_advance(stream, &feed->view, feed->time_us, &message, err);
    if (changed < 0)
        return changed;
    /* A frame that equals the last is still a frame, so that decoding gives as many as went in. */
    uint8_t head[CODED_HEADROOM_BYTES];
    if (!changed)
        message = message_update(&(struct coded_tiles){.data = head + sizeof head}, feed->time_us);
    return recording_add(recording, message, err);
}

static int add_heartbeat(struct recording *recording, const struct feed *feed,
                         enum stream_state state, struct error *err)
{
    const char *reason = state == STREAM_OFFLINE ? source_status(feed->source)->error.text : NULL;
    struct bytes heartbeat = {0};
    int status = message_heartbeat(&heartbeat, feed->time_us, state, reason, err);
    if (status == 0)
        status = recording_add(recording, (struct message){heartbeat.data, heartbeat.size, 0}, err);
    bytes_free(&heartbeat);
    return status;
}

/* The feed stands at its first frame. */
static int record(struct recording *recording, struct feed *feed, struct error *err)
{
    struct view_stream stream = {.engine = feed->engine};
    int event = FEED_FRAME;
    while (event > FEED_END) {
        enum stream_state state = feed->offline ? STREAM_OFFLINE : STREAM_ONLINE;
        int status = event == FEED_FRAME ? add_frame(recording, feed, &stream, err)
                                         : add_heartbeat(recording, feed, state, err);
        char size[32];
        snprintf(size, sizeof size, ", %.1f MB", (double)recording->written_bytes / 1e6);
        feed_show_progress(feed, size);
        event = status < 0 ? status : feed_next(feed, err);
    }
    view_stream_release(&stream);
    return event < 0 ? event : add_heartbeat(recording, feed, STREAM_ENDED, err);
}

int command_encode(const struct invocation *call, struct error *err)
{
    struct feed feed;
    struct recording recording = {0};
    char dated[NAME_MAX];
    int status = feed_open(&feed, &call->settings, true, err);
    if (status >= 0)
        status = feed_next(&feed, err);
    if (status >= 0) {
        const char *path = output_choose_path(call->settings.output, "tcs", dated);
        status = recording_open(&recording, path, err);
    }
    if (status >= 0)
        status = record(&recording, &feed, err);
    if (status >= 0)
        status = recording_finish(&recording, err);
    recording_release(&recording);
    feed_close(&feed);
    return status;
}
