/* JPEG pictures as the parts of a multipart body. */
#include <errno.h>

#include "server/loop/feed.h"
#include "server/loop/job.h"

/* A browser shows a part only once the head of the next one is complete. So each picture is sent
 * with that head behind it, which therefore cannot give a length. */
#define PART_HEAD "--" MJPEG_BOUNDARY "\r\nContent-Type: image/jpeg\r\n\r\n"

static int advance(struct loop_state *state, struct feed *feed, struct error *err)
{
    uint64_t version = feed->view->view.version;
    if (feed->mjpeg.unsent || feed->mjpeg.version == version)
        return 0;
    int status = picture_file_of_view(state, state->feed_pool, feed->view, FILE_JPEG, feed->quality,
                                      &feed->mjpeg.unsent, err);
    if (status > 0)
        feed->mjpeg.version = version;
    return status;
}

static void beat(struct loop_state *state, struct feed *feed)
{
    feed->beat_due_us = state->now_us + feed->ops->beat_interval_us;
    if (feed->mjpeg.part && !feed->mjpeg.unsent)
        channel_publish(feed->channel, feed->mjpeg.part, clock_next_serial());
}

static int tend(struct loop_state *state, struct feed *feed, struct error *err)
{
    struct picture_file *file = feed->mjpeg.unsent;
    if (!file || !file->done)
        return 0;
    if (file->status < 0) {
        *err = file->error;
        return file->status;
    }
    packet_unref(&feed->mjpeg.part);
    feed->mjpeg.part = packet_of_bytes(&file->bytes, "\r\n" PART_HEAD, err);
    if (!feed->mjpeg.part)
        return -ENOMEM;
    picture_file_unref(&feed->mjpeg.unsent);
    beat(state, feed);
    state_wake_at(state, state->now_us); /* the view may have changed meanwhile */
    return 0;
}

static int welcome(struct loop_state *state, struct feed *feed, struct subscription *subscription,
                   struct error *err)
{
    (void)state;
    (void)feed;
    subscription->greeting = packet_of_bytes(&(struct bytes){0}, PART_HEAD, err);
    return subscription->greeting ? 0 : -ENOMEM;
}

static void reset(struct loop_state *state, struct feed *feed)
{
    (void)state;
    picture_file_unref(&feed->mjpeg.unsent);
    packet_unref(&feed->mjpeg.part);
    feed->mjpeg.version = 0;
}

const struct feed_ops mjpeg_feed_ops = {
    .whole_pictures = true,
    .beat_interval_us = US_PER_S,
    .advance = advance,
    .tend = tend,
    .beat = beat,
    .welcome = welcome,
    .reset = reset,
};
