#include "server/feeds/feed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/api/faults.h"
#include "server/api/report.h"

#define STATS_INTERVAL_US US_PER_S
#define SHARED_KEY_LIFE_US US_PER_S
#define LONGEST_CATCH_UP_S 0.5     /* for a client that takes drafts */
#define CATCH_UP_BYTES_PER_PIXEL 2 /* of a photograph */

static int renew_shared_key(struct feed *feed, const struct lag *lag, struct error *err)
{
    const struct scene *scene = feed->feeds->scene;
    if (budget_stream_pressure(scene->budget) >= PRESSURE_TIGHT ||
        scene->scheduler->now_us < feed->shared_key.made_us + SHARED_KEY_LIFE_US)
        return 0;
    struct packet *whole;
    int status = feed->kind->catch_up(feed, 0, lag->encoding, &whole, err);
    if (status < 0 || !whole)
        return status;
    packet_unref(&feed->shared_key.packet);
    feed->shared_key.packet = packet_ref(whole);
    feed->shared_key.position = lag->present;
    feed->shared_key.made_us = scene->scheduler->now_us;
    return 1;
}

/* These return 1 if the client has been sent something, or 0 if it must wait. */

static int send_shared_key(struct feed *feed, const struct lag *lag, struct error *err)
{
    const struct packet *shared_key = feed->shared_key.packet;
    bool serves =
        shared_key && shared_key->sizes[lag->encoding] && feed->shared_key.position > lag->position;
    int status = serves ? 1 : renew_shared_key(feed, lag, err);
    if (status <= 0)
        return status;
    stats_count(feed->feeds->scene->stats, COUNTER_CATCH_UPS, 1);
    subscriber_send(lag->subscriber, feed->shared_key.packet, feed->shared_key.position);
    return 1;
}

static int send_catch_up(struct feed *feed, const struct lag *lag, struct error *err)
{
    struct packet *catch_up;
    int status = feed->kind->catch_up(feed, lag->position, lag->encoding, &catch_up, err);
    if (status < 0 || !catch_up)
        return status;
    bool smaller = catch_up->sizes[lag->encoding] < lag->missed_bytes;
    stats_count(feed->feeds->scene->stats, COUNTER_CATCH_UPS, smaller);
    subscriber_send(lag->subscriber, smaller ? catch_up : NULL, lag->present);
    return 1;
}

static int send_stale_tiles(struct feed *feed, const struct lag *lag, struct error *err)
{
    struct packet *update = NULL;
    int status = feed->kind->resume(feed, lag, &update, err);
    if (!update)
        return status;
    subscriber_send(lag->subscriber, update, lag->present);
    packet_unref(&update);
    return 1;
}

/* Without an encoder, such a client would get its pictures seconds late, and in bursts far above
 * its bitrate. So it waits for one. */
static bool needs_encoder(const struct feed *feed, const struct lag *lag)
{
    const struct draft_options *drafts = &lag->pacing.drafts;
    if (!drafts->codec || drafts->is_recorded || feed->status < 0)
        return false;
    const struct view_geometry *size = &feed->view->view.geometry;
    struct link_estimate link =
        estimator_predict(lag->pacing.estimator, feed->feeds->scene->scheduler->now_us, -1);
    double bytes = fmin((double)lag->missed_bytes,
                        CATCH_UP_BYTES_PER_PIXEL * (double)size->width * size->height);
    return link.is_known && bytes > LONGEST_CATCH_UP_S * link.bytes_per_s;
}

static int serve_one_behind(struct feed *feed, const struct lag *lag, struct error *err)
{
    const struct scene *scene = feed->feeds->scene;
    struct scheduler *scheduler = scene->scheduler;
    if (feed->kind->add_encoder && feed->kind->add_encoder(feed, lag))
        return 1;
    if (needs_encoder(feed, lag))
        return 0;
    struct estimator *link = lag->pacing.estimator;
    if (link &&
        !scheduler_is_due(scheduler,
                          estimator_predict(link, scheduler->now_us, scheduler->wake_fd).free_us))
        return 0;
    feed->clients.encodings |=
        ENCODING_BIT(lag->encoding); /* it may have left its encoder in this turn */
    enum pressure pressure = budget_stream_pressure(scene->budget);
    int status = pressure >= (lag->slow ? PRESSURE_CROWDED : PRESSURE_FULL)
                     ? send_shared_key(feed, lag, err)
                 : lag->stale ? send_stale_tiles(feed, lag, err)
                              : send_catch_up(feed, lag, err);
    if (status == 0)
        scheduler_wake_at(scheduler, scheduler->now_us + RETRY_US);
    return status;
}

static enum stream_state state_of(const struct feed *feed)
{
    return feed->status < 0 ? fault_report(feed->status, &feed->reason).stream_state
                            : STREAM_ONLINE;
}

/* Its picture no longer stands, so its heartbeat repeats the last time that it was given. */
static void defer(struct feed *feed, const struct lag *lag)
{
    struct packet *heartbeat = NULL;
    if (lag->needs_heartbeat && !feed->kind->whole_pictures) {
        struct bytes written = {0};
        struct error err;
        bool is_refused = needs_encoder(feed, lag);
        int status =
            message_heartbeat(&written, lag->date_us, is_refused ? STREAM_BUSY : state_of(feed),
                              is_refused ? "the server has as many slow viewers as it can encode "
                                           "for: this one goes on when another leaves"
                                         : feed->reason.text,
                              &err);
        heartbeat = packet_of_written(&feed->feeds->packer, status, &written, 0, &err);
    }
    subscriber_defer(lag->subscriber, heartbeat);
    packet_unref(&heartbeat);
}

/* Each client that is behind gets the smaller of what it missed and a catch-up. It keeps its packet
 * for as long as it reads it, so a crowd of slow ones would hold a picture each. While memory is
 * short they share one key picture instead, which is renewed when one of them has had it. */
static int serve_behind(struct feed *feed, struct error *err)
{
    int64_t until_us = clock_now_us() + WORK_SLICE_US;
    struct lag lag;
    for (bool retry = true; channel_first_behind(feed->channel, retry, &lag); retry = false) {
        if (clock_now_us() > until_us) {
            scheduler_wake_now(feed->feeds->scene->scheduler);
            break;
        }
        int status = serve_one_behind(feed, &lag, err);
        if (status < 0)
            return status;
        if (status == 0)
            defer(feed, &lag);
    }
    return 0;
}

/* If memory is short, it frees what only saves work. */
static void trim_memory(struct feed *feed)
{
    if (feed->shared_key.packet && feed->shared_key.packet->references == 1)
        packet_unref(&feed->shared_key.packet);
    if (budget_stream_pressure(feed->feeds->scene->budget) >= PRESSURE_TIGHT)
        channel_clear_ring(feed->channel);
}

struct packet *feed_heartbeat(struct feed *feed)
{
    int64_t time_us = feed->stamped_us = clock_now_us();
    int64_t date_us = clock_date_us(time_us);
    struct bytes written = {0};
    struct error err;
    int status = message_heartbeat(&written, date_us, state_of(feed), feed->reason.text, &err);
    if (status >= 0 && feed->ends)
        status = message_heartbeat(&written, date_us, STREAM_ENDED, feed->reason.text, &err);
    return packet_of_written(&feed->feeds->packer, status, &written, time_us, &err);
}

void feed_change_clock(struct feed *feed, int64_t old_offset_us)
{
    if (!feed->view || !feed->kind->mark)
        return;
    int64_t time_us = feed->stamped_us = clock_now_us();
    struct bytes written = {0};
    struct error err;
    int status = message_clock_change(&written, time_us + old_offset_us, clock_date_us(time_us),
                                      state_of(feed), feed->reason.text, &err);
    struct packet *packet =
        packet_of_written(&feed->feeds->packer, status, &written, time_us, &err);
    if (packet) /* like a mark, it must keep its place among the pictures */
        feed->kind->mark(feed, packet);
    packet_unref(&packet);
}

/* A screen's recording shows an outage as such. A program was promised every frame. */
static bool loses_frames(const struct feed *feed)
{
    return feed->status < 0 && feed->status != FAULT_OFFLINE && feed->status != FAULT_CANCELLED &&
           source_status(feed->feeds->scene->display.source)->keeps_every_frame;
}

void feed_announce(struct feed *feed, int status, const struct error *reason)
{
    struct scheduler *scheduler = feed->feeds->scene->scheduler;
    bool has_changed = status != feed->status || strcmp(reason->text, feed->reason.text) != 0;
    if (has_changed || feed->ends || scheduler->now_us >= feed->heartbeat_due_us) {
        feed->status = status;
        feed->reason = *reason;
        feed->heartbeat_due_us = scheduler->now_us + feed->kind->heartbeat_interval_us;
        trim_memory(feed);
        if (loses_frames(feed))
            channel_note_gap(feed->channel, reason);
        feed->kind->heartbeat(feed);
    }
    scheduler_wake_at(scheduler, feed->heartbeat_due_us);
}

void feed_end(struct feed *feed)
{
    channel_end(feed->channel);
    feed->kind->reset(feed);
    packet_unref(&feed->shared_key.packet);
    views_release(feed->feeds->scene, &feed->view);
}

static int retry_later(struct feed *feed, int status)
{
    struct scheduler *scheduler = feed->feeds->scene->scheduler;
    feed->picture_due_us = scheduler->now_us + RETRY_US;
    scheduler_wake_at(scheduler, feed->picture_due_us);
    return status;
}

/* After a failure to code, the clients get a whole picture a little later. */
static int start_over(struct feed *feed, int status)
{
    feed->kind->reset(feed);
    return retry_later(feed, status);
}

/* With no rate to keep, a change has the time that X-Frame-Time gives it, and by which a client
 * finds it in the replay. */
static int64_t stamp(struct feed *feed, int64_t due_us, int64_t interval_us)
{
    const struct shared_surface *shared = feed->view->shared;
    /* A program's frame has the time of its showing, even if it repeats or has had to wait. */
    if (!interval_us && source_status(feed->feeds->scene->display.source)->keeps_every_frame)
        return feed->stamped_us = later_us(shared->frame_us, feed->stamped_us);
    int64_t changed_us = shared->changed_us;
    bool has_own_time = !interval_us && changed_us > feed->stamped_us;
    int64_t time_us = has_own_time ? changed_us : keep_step(due_us, interval_us, clock_now_us());
    return feed->stamped_us = time_us > feed->stamped_us ? time_us : feed->stamped_us;
}

static int advance(struct feed *feed, struct error *err)
{
    struct scene *scene = feed->feeds->scene;
    int64_t due_us = feed->picture_due_us, interval_us = interval_us_of(feed->fps);
    feed->picture_due_us = 0; /* after an outage, even a slow feed resumes at once */
    int status = views_refresh(scene, feed->view, err);
    if (status < 0)
        return status;
    status = budget_check_streams(scene->budget, PRESSURE_FULL, err);
    if (status < 0)
        return retry_later(feed, status);
    int64_t time_us = stamp(feed, due_us, interval_us);
    status = feed->kind->advance(feed, time_us, err);
    if (status < 0)
        return start_over(feed, status);
    if (status > 0 && interval_us) {
        feed->picture_due_us = time_us + interval_us;
        scheduler_wake_at(scene->scheduler, feed->picture_due_us);
    }
    return 0;
}

bool feed_show_present(struct feed *feed)
{
    struct scene *scene = feed->feeds->scene;
    if (feed->status < 0)
        return false;
    struct error err;
    int status = scheduler_is_due(scene->scheduler, feed->picture_due_us)
                     ? advance(feed, &err)
                     : views_refresh(scene, feed->view, &err);
    if (status < 0)
        scene_blames_engine(scene, &err);
    return status == 0 && feed->coded_version == feed->view->view.version;
}

/* Returns below 0 if it is offline. */
static int bring_up_to_date(struct feed *feed, struct error *err)
{
    struct scene *scene = feed->feeds->scene;
    int status = 0;
    if (feed->view->shared->status < 0 ||
        scheduler_is_due(scene->scheduler, feed->picture_due_us)) {
        status = advance(feed, err);
    } else if (feed->status < 0) {
        *err = feed->reason;
        status = feed->status;
    }
    if (scene->engine->broken)
        return status;
    int polled = feed->kind->poll ? feed->kind->poll(feed, err) : 0;
    if (polled >= 0)
        polled = serve_behind(feed, err);
    return polled < 0 ? start_over(feed, polled) : status;
}

static void send_stats(struct feed *feed)
{
    const struct scene *scene = feed->feeds->scene;
    feed->stats_due_us = scene->scheduler->now_us + STATS_INTERVAL_US;
    scheduler_wake_at(scene->scheduler, feed->stats_due_us);
    struct figures figures;
    stats_read(scene->stats, &figures);
    json_t *json = figures_json(&figures);
    char *text = json_dumps(json, REPORT_DUMP_FLAGS);
    struct error err;
    struct bytes written = {0};
    int status = text ? message_stats(&written, text, &err) : FAULT_NO_MEMORY;
    struct packet *packet = packet_of_written(&feed->feeds->packer, status, &written, 0, &err);
    if (packet)
        channel_notify(feed->channel, NOTICE_STATS, packet);
    packet_unref(&packet);
    free(text);
    json_decref(json);
}

void feed_run(struct feed *feed)
{
    struct scene *scene = feed->feeds->scene;
    if (scheduler_is_due(scene->scheduler, feed->check_due_us)) {
        feed->check_due_us = scene->scheduler->now_us + feed->kind->heartbeat_interval_us;
        scheduler_wake_at(scene->scheduler, feed->check_due_us);
        channel_check_clients(feed->channel);
    }
    struct error err;
    int status = bring_up_to_date(feed, &err);
    if (status < 0 && scene_blames_engine(scene, &err))
        return;
    feed->ends = status < 0 && feed->view->shared->status == FAULT_NO_WINDOW;
    feed_announce(feed, status, status < 0 ? &err : &(struct error){0});
    if (feed->ends) {
        feed_end(feed);
        return;
    }
    if (feed->clients.wants_stats && scheduler_is_due(scene->scheduler, feed->stats_due_us))
        send_stats(feed);
}

int feed_admit(struct feed *feed, struct subscription subscription, struct reply_body **out,
               struct error *err)
{
    feed->clients.encodings |= ENCODING_BIT(subscription.encoding);
    int status = bring_up_to_date(feed, err);
    /* Or the next client, before the feed has tried again, would be taken in with no picture. */
    if (status < 0 && !feed->feeds->scene->engine->broken)
        feed_announce(feed, status, err);
    if (status >= 0)
        status = feed->kind->prepare_join(feed, &subscription, err);
    if (status >= 0) {
        *out = channel_subscribe(feed->channel, &subscription);
        status = *out ? 0 : error_no_memory(err);
    }
    packet_unref(&subscription.header);
    packet_unref(&subscription.picture);
    tile_set_free(&subscription.stale);
    return status;
}
