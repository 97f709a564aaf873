/* JPEG pictures as the parts of a multipart body. */
#include <stdio.h>
#include <stdlib.h>

#include "codec/files/picture_files.h"
#include "server/feeds/feeds.h"
#include "server/scene/view_files.h"

#define PART_TYPE "Content-Type: image/jpeg\r\n"

#define STRIPE_PIXELS 32
#define STRIPE_RED 0x8c2020
#define STRIPE_DARK 0x1a1d23

struct mjpeg_feed {
    struct feed feed;
    uint64_t version;
    struct picture_file *unsent;
    struct packet *part;
    int width, height;
    struct packet *offline_part; /* stands in for `part` during an outage */
};

static int advance(struct feed *feed, int64_t time_us, struct error *err)
{
    (void)time_us;
    struct mjpeg_feed *mjpeg = (struct mjpeg_feed *)feed;
    uint64_t version = feed->view->view.version;
    if (mjpeg->unsent || mjpeg->version == version)
        return 0;
    struct file_request request = {FILE_JPEG, feed->quality, .pool = feed->feeds->pool};
    int status = view_file_get(feed->feeds->scene, feed->view, &request, &mjpeg->unsent, err);
    if (status > 0) {
        mjpeg->version = version;
        mjpeg->width = feed->view->view.picture.width;
        mjpeg->height = feed->view->view.picture.height;
    }
    return status;
}

/* A program shows a part once it has the stated length. A browser does so only once the head of the
 * next part is complete: it gets that head behind each picture, and so with no length. */
static struct packet *pack(const struct feed *feed, const struct bytes *jpeg, struct error *err)
{
    char before[128] = "", after[128];
    if (feed->has_lengths && jpeg->size)
        snprintf(before, sizeof before, PART_TYPE "Content-Length: %zu\r\n\r\n", jpeg->size);
    snprintf(after, sizeof after, "%s--" MJPEG_BOUNDARY "\r\n%s", jpeg->size ? "\r\n" : "",
             feed->has_lengths ? "" : PART_TYPE "\r\n");
    return packet_of_bytes(&feed->feeds->packer, before, jpeg, after, err);
}

/* MJPEG has no other way to say that the screen is gone, and its last picture would pass for a live
 * one. NULL if memory runs out. */
static struct packet *pack_stripes(const struct mjpeg_feed *mjpeg)
{
    int length = mjpeg->width + mjpeg->height;
    uint32_t *row = malloc((size_t)length * sizeof *row);
    if (!row)
        return NULL;
    for (int x = 0; x < length; x++)
        row[x] = x / STRIPE_PIXELS % 2 ? STRIPE_DARK : STRIPE_RED;
    /* Each row starts one pixel further on, which slants the stripes. */
    struct pixels stripes = {.data = (void *)row,
                             .width = mjpeg->width,
                             .height = mjpeg->height,
                             .pitch_bytes = sizeof *row};
    struct bytes jpeg = {0};
    struct error err;
    int status = jpeg_file_write(&stripes, false, mjpeg->feed.quality, &jpeg, &err);
    struct packet *part = status < 0 ? NULL : pack(&mjpeg->feed, &jpeg, &err);
    bytes_free(&jpeg);
    free(row);
    return part;
}

static void send_heartbeat(struct feed *feed)
{
    struct mjpeg_feed *mjpeg = (struct mjpeg_feed *)feed;
    feed->heartbeat_due_us =
        feed->feeds->scene->scheduler->now_us + feed->kind->heartbeat_interval_us;
    /* A server that is at a limit has no memory to spare, so it sends nothing. */
    if (feed->status == 0)
        packet_unref(&mjpeg->offline_part);
    else if (feed->status != FAULT_BUSY && mjpeg->part && !mjpeg->offline_part)
        mjpeg->offline_part = pack_stripes(mjpeg);
    struct packet *part = feed->status < 0 ? mjpeg->offline_part
                          : mjpeg->unsent  ? NULL
                                           : mjpeg->part;
    if (part)
        channel_publish(feed->channel, part, clock_next_serial());
}

static int poll_workers(struct feed *feed, struct error *err)
{
    struct mjpeg_feed *mjpeg = (struct mjpeg_feed *)feed;
    struct picture_file *file = mjpeg->unsent;
    if (!file || !file->done)
        return 0;
    if (file->status < 0) {
        *err = file->error;
        return file->status;
    }
    packet_unref(&mjpeg->part);
    mjpeg->part = pack(feed, &file->bytes, err);
    if (!mjpeg->part)
        return FAULT_NO_MEMORY;
    picture_file_unref(&mjpeg->unsent);
    send_heartbeat(feed);
    scheduler_wake_now(feed->feeds->scene->scheduler); /* the view may have changed meanwhile */
    return 0;
}

static int catch_up(struct feed *feed, uint64_t from, enum encoding encoding, struct packet **out,
                    struct error *err)
{
    (void)from;
    (void)encoding;
    (void)err;
    const struct mjpeg_feed *mjpeg = (struct mjpeg_feed *)feed;
    *out = mjpeg->offline_part ? mjpeg->offline_part : mjpeg->part;
    return 0;
}

static int prepare_join(struct feed *feed, struct subscription *subscription, struct error *err)
{
    subscription->header = pack(feed, &(struct bytes){0}, err);
    return subscription->header ? 0 : FAULT_NO_MEMORY;
}

static void reset(struct feed *feed)
{
    struct mjpeg_feed *mjpeg = (struct mjpeg_feed *)feed;
    picture_file_unref(&mjpeg->unsent);
    packet_unref(&mjpeg->part);
    packet_unref(&mjpeg->offline_part);
    mjpeg->version = 0;
}

const struct feed_kind mjpeg_feed_kind = {
    .size = sizeof(struct mjpeg_feed),
    .whole_pictures = true,
    .heartbeat_interval_us = US_PER_S,
    .advance = advance,
    .poll = poll_workers,
    .catch_up = catch_up,
    .heartbeat = send_heartbeat,
    .prepare_join = prepare_join,
    .reset = reset,
};
