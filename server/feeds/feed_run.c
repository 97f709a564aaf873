#include "server/feeds/feed_run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "server/feeds/laggards.h"
#include "server/report/report.h"

#define STATS_INTERVAL_US US_PER_S

void feed_announce(struct feed *feed, enum stream_state condition, const struct error *reason)
{
    struct agenda *agenda = feed->room->scene->agenda;
    bool is_news = condition != feed->condition || strcmp(reason->text, feed->reason.text) != 0;
    if (is_news || agenda->now_us >= feed->beat_due_us) {
        feed->condition = condition;
        feed->reason = *reason;
        feed->beat_due_us = agenda->now_us + feed->kind->beat_interval_us;
        laggards_shed(feed);
        feed->kind->beat(feed);
    }
    agenda_wake_at(agenda, feed->beat_due_us);
}

void feed_end(struct feed *feed)
{
    channel_end(feed->channel);
    feed->kind->reset(feed);
    packet_unref(&feed->ration.packet);
    views_release(feed->room->scene, &feed->view);
}

static int retry_later(struct feed *feed, int status)
{
    struct agenda *agenda = feed->room->scene->agenda;
    feed->picture_due_us = agenda->now_us + RETRY_US;
    agenda_wake_at(agenda, feed->picture_due_us);
    return status;
}

/* After a failure to code, the clients get a whole picture a little later. */
static int start_over(struct feed *feed, int status)
{
    feed->kind->reset(feed);
    return retry_later(feed, status);
}

static int advance(struct feed *feed, struct error *err)
{
    struct scene *scene = feed->room->scene;
    int64_t due_us = feed->picture_due_us, interval_us = interval_us_of(feed->fps);
    feed->picture_due_us = 0; /* after an outage, even a slow feed resumes at once */
    int status = views_refresh(scene, feed->view, err);
    if (status < 0)
        return status;
    status = budget_check_streams(scene->budget, PRESSURE_FULL, err);
    if (status < 0)
        return retry_later(feed, status);
    int64_t time_us = keep_step(due_us, interval_us, clock_now_us());
    time_us = time_us > feed->stamped_us ? time_us : feed->stamped_us;
    status = feed->kind->advance(feed, time_us, err);
    if (status < 0)
        return start_over(feed, status);
    if (status > 0 && interval_us) {
        feed->picture_due_us = time_us + interval_us;
        agenda_wake_at(scene->agenda, feed->picture_due_us);
    }
    return 0;
}

/* Returns below 0 if it is offline. */
static int bring_up_to_date(struct feed *feed, struct error *err)
{
    struct scene *scene = feed->room->scene;
    int status = 0;
    if (feed->view->shared->status < 0 || agenda_is_due(scene->agenda, feed->picture_due_us)) {
        status = advance(feed, err);
    } else if (feed->condition != STREAM_ONLINE) {
        *err = feed->reason;
        status = -EAGAIN;
    }
    if (scene->engine->broken)
        return status;
    int tended = feed->kind->tend ? feed->kind->tend(feed, err) : 0;
    if (tended >= 0)
        tended = laggards_tend(feed, err);
    return tended < 0 ? start_over(feed, tended) : status;
}

static void send_stats(struct feed *feed)
{
    const struct scene *scene = feed->room->scene;
    feed->stats_due_us = scene->agenda->now_us + STATS_INTERVAL_US;
    agenda_wake_at(scene->agenda, feed->stats_due_us);
    struct figures figures;
    stats_read(scene->stats, &figures);
    json_t *json = figures_json(&figures);
    char *text = json_dumps(json, REPORT_DUMP_FLAGS);
    struct error err;
    struct packet *packet = text ? packet_of_stats(&feed->room->packer, text, &err) : NULL;
    if (packet)
        channel_publish_stats(feed->channel, packet);
    packet_unref(&packet);
    free(text);
    json_decref(json);
}

void feed_run(struct feed *feed)
{
    struct scene *scene = feed->room->scene;
    struct error err;
    if (bring_up_to_date(feed, &err) >= 0) {
        feed_announce(feed, STREAM_ONLINE, &(struct error){0});
    } else if (scene_blames_engine(scene, &err)) {
        return;
    } else if (feed->view->shared->status == -ENOENT) {
        feed_announce(feed, STREAM_ENDED, &err);
        feed_end(feed);
        return;
    } else {
        feed_announce(feed, STREAM_OFFLINE, &err);
    }
    if (feed->audience.wants_stats && agenda_is_due(scene->agenda, feed->stats_due_us))
        send_stats(feed);
}

int feed_admit(struct feed *feed, struct subscription subscription, struct outlet **out,
               struct error *err)
{
    feed->audience.forms |= FORM_BIT(subscription.form);
    int status = bring_up_to_date(feed, err);
    /* Or the next client, before the feed has tried again, would be welcomed with no picture. */
    if (status < 0 && !feed->room->scene->engine->broken)
        feed_announce(feed, STREAM_OFFLINE, err);
    if (status >= 0)
        status = feed->kind->welcome(feed, &subscription, err);
    if (status >= 0) {
        *out = channel_subscribe(feed->channel, &subscription);
        status = *out ? 0 : error_no_memory(err);
    }
    packet_unref(&subscription.greeting);
    packet_unref(&subscription.picture);
    return status;
}
