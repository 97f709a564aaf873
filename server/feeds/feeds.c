#include "server/feeds/feeds.h"

#include <stdlib.h>

/* What the leading feeds may cost together. After cheap ones, any one may lead. */
#define LEADERS_US (8 * US_PER_MS)
#define CHEAP_US US_PER_MS

/* NULL if memory runs out. */
static struct feed *find_or_add(struct feeds *feeds, const struct feed_spec *spec)
{
    const struct feed_kind *kind = spec->kind;
    const struct scene *scene = feeds->scene;
    struct feed **link = &feeds->list;
    for (; *link; link = &(*link)->next) {
        if ((*link)->kind == kind && (*link)->view == spec->view && (*link)->fps == spec->fps &&
            (*link)->quality == spec->quality && (*link)->has_lengths == spec->has_lengths)
            return *link;
    }
    struct feed *feed = calloc(1, kind->size);
    struct channel *channel =
        feed ? channel_new(kind->whole_pictures, scene->scheduler->wake_fd, scene->budget) : NULL;
    if (!channel) {
        free(feed);
        return NULL;
    }
    *feed =
        (struct feed){.kind = kind,
                      .feeds = feeds,
                      .view = spec->view,
                      .fps = spec->fps,
                      .quality = spec->quality,
                      .has_lengths = spec->has_lengths,
                      .channel = channel,
                      .stamped_us = clock_now_us(),
                      .heartbeat_due_us = scene->scheduler->now_us + kind->heartbeat_interval_us};
    feed->check_due_us = feed->heartbeat_due_us;
    views_share(feed->view);
    return *link = feed;
}

static void remove_at(struct feed **link)
{
    struct feed *feed = *link;
    *link = feed->next;
    feed_end(feed);
    channel_free(feed->channel);
    free(feed);
}

static int start_history(struct feeds *feeds, struct error *err)
{
    struct scene *scene = feeds->scene;
    const struct settings *settings = scene->settings;
    feeds->replay = replay_new(settings->history_s, (size_t)settings->history_mb << 20,
                               &scene->budget->replies);
    if (!feeds->replay)
        return error_no_memory(err);
    struct view_params params = settings_default_view(settings, true);
    params.shape = view_shape_for_stream(params.shape);
    struct feed_spec spec = {&tile_feed_kind};
    int status = views_acquire(scene, scene->root, &params, &spec.view, err);
    struct feed *feed = status == 0 ? find_or_add(feeds, &spec) : NULL;
    views_release(scene, &spec.view);
    if (!feed)
        return status < 0 ? status : error_no_memory(err);
    feed->replay = feeds->replay;
    feed->own_encodings = ENCODING_BIT(ENCODING_GZIP);
    return 0;
}

int feeds_open(struct feeds *feeds, struct scene *scene, struct error *err)
{
    *feeds = (struct feeds){.scene = scene,
                            .packer.account = &scene->budget->streams,
                            .date_offset_us = clock_date_offset_us()};
    int status = pool_new(&feeds->pool, scene->scheduler->wake_fd, err);
    return status >= 0 && scene->settings->history_s ? start_history(feeds, err) : status;
}

void feeds_close(struct feeds *feeds)
{
    pool_free(feeds->pool);
    while (feeds->list)
        remove_at(&feeds->list);
    replay_free(feeds->replay);
    window_watch_reset(&feeds->timeline.windows);
    packer_release(&feeds->packer);
}

int feeds_join(struct feeds *feeds, const struct feed_spec *spec, struct subscription subscription,
               struct reply_body **out, struct error *err)
{
    int status = budget_check_streams(feeds->scene->budget, PRESSURE_TIGHT, err);
    if (status < 0)
        return status;
    scheduler_wake_now(feeds->scene->scheduler); /* to set the feed's timers, or to free it */
    if (subscription.steps)
        timeline_forget_pictures(feeds);
    struct feed *feed = find_or_add(feeds, spec);
    return feed ? feed_admit(feed, subscription, out, err) : error_no_memory(err);
}

static void remove_unused(struct feeds *feeds)
{
    for (struct feed **link = &feeds->list; *link;) {
        struct feed *feed = *link;
        feed->clients = channel_summarize(feed->channel);
        feed->clients.encodings |= feed->own_encodings;
        if (feed->own_encodings || feed->clients.has_subscribers)
            link = &feed->next;
        else
            remove_at(link);
    }
}

/* Returns whether the surface had changed. */
static bool run_timed(struct feed *feed)
{
    uint64_t seq = feed->view->shared->surface.seq;
    bool changed = seq != feed->seq;
    int64_t began_us = clock_now_us();
    feed_run(feed);
    feed->seq = seq;
    if (changed)
        feed->cost_us = clock_now_us() - began_us;
    return changed;
}

/* Another server in this process may have been the first to notice that the clock was set. */
static void follow_date(struct feeds *feeds)
{
    int64_t old_offset_us = feeds->date_offset_us;
    clock_follow_date();
    feeds->date_offset_us = clock_date_offset_us();
    if (feeds->date_offset_us == old_offset_us)
        return;
    for (struct feed *feed = feeds->list; feed; feed = feed->next)
        feed_change_clock(feed, old_offset_us);
}

void feeds_run_leading(struct feeds *feeds)
{
    const struct scene *scene = feeds->scene;
    remove_unused(feeds);
    follow_date(feeds);
    int64_t costs_us = 0;
    for (struct feed *feed = feeds->list; feed && !scene->engine->broken; feed = feed->next) {
        feed->leads = costs_us < CHEAP_US || costs_us + feed->cost_us < LEADERS_US;
        if (!feed->leads || !feed->view)
            continue;
        if (run_timed(feed))
            scene->scheduler->slice.streamed_us = clock_now_us();
        costs_us += feed->cost_us;
    }
    timeline_run(feeds);
}

void feeds_run_others(struct feeds *feeds)
{
    const struct scene *scene = feeds->scene;
    for (struct feed *feed = feeds->list; feed && !scene->engine->broken; feed = feed->next) {
        if (feed->leads || !feed->view)
            continue;
        if (!scheduler_has_time(scene->scheduler))
            return;
        if (feed->round > feeds->round) {
            scheduler_wake_now(scene->scheduler);
            continue;
        }
        feed->round = feeds->round + 1;
        run_timed(feed);
    }
    feeds->round++;
}

/* The recorder joins before any client, so its feed is the oldest. */
bool feeds_wait_for_disk(const struct feeds *feeds)
{
    return feeds->list && channel_summarize(feeds->list->channel).is_backed_up;
}

int feeds_mark(struct feeds *feeds, int64_t time_us, const char *text, struct error *err)
{
    struct bytes written = {0};
    int status = message_mark(&written, clock_date_us(time_us), text, err);
    struct packet *mark = packet_of_written(&feeds->packer, status, &written, time_us, err);
    if (!mark)
        return FAULT_NO_MEMORY;
    for (struct feed *feed = feeds->list; feed; feed = feed->next) {
        if (feed->view && feed->kind->mark) {
            feed->stamped_us = time_us;
            feed->kind->mark(feed, mark);
        }
    }
    packet_unref(&mark);
    return 0;
}

void feeds_end(struct feeds *feeds, const struct error *reason)
{
    timeline_catch_up(feeds);
    for (struct feed *feed = feeds->list; feed; feed = feed->next) {
        if (feed->view)
            feed_announce(feed, FAULT_CANCELLED, reason);
        feed_end(feed);
    }
}

void feeds_drop_engine(struct feeds *feeds)
{
    for (struct feed *feed = feeds->list; feed; feed = feed->next) {
        feed->kind->reset(feed);
        feed->picture_due_us = 0;
    }
}
