#include "server/loop/feeds.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "server/loop/feed.h"
#include "server/report/report.h"

#define STATS_INTERVAL_US US_PER_S

/* What the leading feeds may cost together. After those that cost a trifle, any one may lead. */
#define LEADERS_US (8 * US_PER_MS)
#define TRIFLE_US US_PER_MS

/* Finds the feed that is like `wanted`, or else makes it. */
static int find_or_add(struct loop_state *state, const struct feed *wanted, struct feed **out,
                       struct error *err)
{
    struct feed **link = &state->feeds;
    for (; *link; link = &(*link)->next) {
        *out = *link;
        if ((*out)->ops == wanted->ops && (*out)->view == wanted->view &&
            (*out)->fps == wanted->fps && (*out)->quality == wanted->quality)
            return 0;
    }
    struct feed *feed = malloc(sizeof *feed);
    struct channel *channel = channel_new(wanted->ops->whole_pictures, state->doorbell);
    if (!feed || !channel) {
        if (channel)
            channel_free(channel);
        free(feed);
        return error_no_memory(err);
    }
    *feed = *wanted;
    views_share(feed->view);
    feed->channel = channel;
    feed->beat_due_us = state->now_us + feed->ops->beat_interval_us;
    *link = *out = feed;
    return 0;
}

static void announce(struct loop_state *state, struct feed *feed, enum stream_state condition,
                     const struct error *reason)
{
    bool is_news = condition != feed->condition || strcmp(reason->text, feed->reason.text) != 0;
    if (is_news || state->now_us >= feed->beat_due_us) {
        feed->condition = condition;
        feed->reason = *reason;
        feed->beat_due_us = state->now_us + feed->ops->beat_interval_us;
        feed->ops->beat(state, feed);
    }
    state_wake_at(state, feed->beat_due_us);
}

static void end(struct loop_state *state, struct feed *feed)
{
    channel_end(feed->channel);
    feed->ops->reset(state, feed);
    views_release(state, &feed->view);
}

/* After a failure to code, the clients get a whole picture a little later. */
static int start_over(struct loop_state *state, struct feed *feed, int status)
{
    feed->ops->reset(state, feed);
    feed->picture_due_us = state->now_us + RETRY_US;
    return status;
}

static int advance(struct loop_state *state, struct feed *feed, struct error *err)
{
    feed->picture_due_us = 0; /* after an outage, even a slow feed resumes at once */
    int status = views_refresh(state, feed->view, err);
    if (status < 0)
        return status;
    status = feed->ops->advance(state, feed, err);
    if (status < 0)
        return start_over(state, feed, status);
    if (status > 0 && feed->fps > 0)
        feed->picture_due_us = clock_now_us() + interval_us_of(feed->fps);
    return 0;
}

static void send_stats(struct loop_state *state, struct feed *feed)
{
    feed->stats_due_us = state->now_us + STATS_INTERVAL_US;
    state_wake_at(state, feed->stats_due_us);
    struct figures figures;
    stats_read(state->stats, &figures);
    json_t *json = figures_json(&figures);
    char *text = json_dumps(json, REPORT_DUMP_FLAGS);
    struct error err;
    struct packet *packet = text ? packet_of_stats(&state->packer, text, &err) : NULL;
    if (packet)
        channel_publish_stats(feed->channel, packet);
    packet_unref(&packet);
    free(text);
    json_decref(json);
}

/* Returns below 0 if it is offline. */
static int bring_up_to_date(struct loop_state *state, struct feed *feed, struct error *err)
{
    int status = 0;
    if (feed->view->target->status < 0 || state_is_due(state, feed->picture_due_us)) {
        status = advance(state, feed, err);
    } else if (feed->condition != STREAM_ONLINE) {
        *err = feed->reason;
        status = -EAGAIN;
    }
    if (state->engine->broken)
        return status;
    int tended = feed->ops->tend(state, feed, err);
    return tended < 0 ? start_over(state, feed, tended) : status;
}

static void run(struct loop_state *state, struct feed *feed)
{
    struct error err;
    if (bring_up_to_date(state, feed, &err) >= 0) {
        announce(state, feed, STREAM_ONLINE, &(struct error){0});
    } else if (state_blames_engine(state, &err)) {
        return;
    } else if (feed->view->target->status == -ENOENT) {
        announce(state, feed, STREAM_ENDED, &err);
        end(state, feed);
        return;
    } else {
        announce(state, feed, STREAM_OFFLINE, &err);
    }
    if (feed->audience.wants_stats && state_is_due(state, feed->stats_due_us))
        send_stats(state, feed);
}

static void remove_at(struct loop_state *state, struct feed **link)
{
    struct feed *feed = *link;
    *link = feed->next;
    end(state, feed);
    channel_free(feed->channel);
    free(feed);
}

static void remove_deserted(struct loop_state *state)
{
    for (struct feed **link = &state->feeds; *link;) {
        struct feed *feed = *link;
        feed->audience = channel_audience(feed->channel);
        if (feed->replay)
            feed->audience.forms |= FORM_BIT(FORM_GZIP);
        if (feed->audience.forms)
            link = &feed->next;
        else
            remove_at(state, link);
    }
}

/* Returns whether the surface had changed. */
static bool run_timed(struct loop_state *state, struct feed *feed)
{
    uint64_t seq = feed->view->target->surface.seq;
    bool changed = seq != feed->seq;
    int64_t began_us = clock_now_us();
    run(state, feed);
    feed->seq = seq;
    if (changed)
        feed->cost_us = clock_now_us() - began_us;
    return changed;
}

void feeds_run_leading(struct loop_state *state)
{
    remove_deserted(state);
    int64_t costs_us = 0;
    for (struct feed *feed = state->feeds; feed && !state->engine->broken; feed = feed->next) {
        feed->leads = costs_us < TRIFLE_US || costs_us + feed->cost_us < LEADERS_US;
        if (!feed->leads || !feed->view)
            continue;
        if (run_timed(state, feed))
            state->slice.streamed_us = clock_now_us();
        costs_us += feed->cost_us;
    }
}

void feeds_run_others(struct loop_state *state)
{
    for (struct feed *feed = state->feeds; feed && !state->engine->broken; feed = feed->next) {
        if (feed->leads || !feed->view)
            continue;
        if (!state_has_time(state))
            return;
        if (feed->round > state->feed_round) {
            state_wake_at(state, state->now_us);
            continue;
        }
        feed->round = state->feed_round + 1;
        run_timed(state, feed);
    }
    state->feed_round++;
}

static int admit(struct loop_state *state, struct feed *feed, struct job *job, struct error *err)
{
    struct subscription subscription = {
        .caller = job->caller,
        .form = job->gzip ? FORM_GZIP : FORM_PLAIN,
        .wants_stats = job->wants_stats,
    };
    feed->audience.forms |= FORM_BIT(subscription.form);
    int status = bring_up_to_date(state, feed, err);
    /* Or the next client, before the feed has tried again, would be welcomed with no picture. */
    if (status < 0 && !state->engine->broken)
        announce(state, feed, STREAM_OFFLINE, err);
    if (status >= 0)
        status = feed->ops->welcome(state, feed, &subscription, err);
    if (status >= 0) {
        job->subscriber = channel_subscribe(feed->channel, &subscription);
        status = job->subscriber ? 0 : error_no_memory(err);
    }
    packet_unref(&subscription.greeting);
    packet_unref(&subscription.picture);
    return status;
}

int feeds_subscribe(struct loop_state *state, struct job *job, struct error *err)
{
    bool mjpeg = job->kind == JOB_MJPEG;
    struct feed *feed, wanted = {
                           .ops = mjpeg ? &mjpeg_feed_ops : &tile_feed_ops,
                           .view = job->progress.view,
                           .fps = job->view.fps,
                           .quality = mjpeg ? job->quality : 0,
                       };
    state_wake_at(state, state->now_us); /* to set the feed's timers, or to free it */
    int status = find_or_add(state, &wanted, &feed, err);
    return status < 0 ? status : admit(state, feed, job, err);
}

int feeds_record(struct loop_state *state, struct error *err)
{
    struct view_params params = settings_default_view(state->settings, true);
    struct feed *feed, wanted = {.ops = &tile_feed_ops, .replay = state->replay};
    int status = views_acquire(state, state->root, &params, &wanted.view, err);
    if (status == 0)
        status = find_or_add(state, &wanted, &feed, err);
    views_release(state, &wanted.view);
    return status;
}

void feeds_end(struct loop_state *state, const struct error *reason)
{
    for (struct feed *feed = state->feeds; feed; feed = feed->next) {
        if (feed->view)
            announce(state, feed, STREAM_OFFLINE, reason);
        end(state, feed);
    }
}

void feeds_drop_engine(struct loop_state *state)
{
    for (struct feed *feed = state->feeds; feed; feed = feed->next) {
        feed->ops->reset(state, feed);
        feed->picture_due_us = 0;
    }
}

void feeds_free(struct loop_state *state)
{
    while (state->feeds)
        remove_at(state, &state->feeds);
}
