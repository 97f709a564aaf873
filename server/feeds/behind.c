#include "server/feeds/behind.h"

#define SHARED_KEY_LIFE_US US_PER_S

static int renew_shared_key(struct feed *feed, const struct lag *lag, struct error *err)
{
    const struct scene *scene = feed->feeds->scene;
    if (budget_stream_pressure(scene->budget) >= PRESSURE_TIGHT ||
        scene->agenda->now_us < feed->shared_key.made_us + SHARED_KEY_LIFE_US)
        return 0;
    struct packet *whole;
    int status = feed->kind->catch_up(feed, 0, lag->form, &whole, err);
    if (status < 0 || !whole)
        return status;
    packet_unref(&feed->shared_key.packet);
    feed->shared_key.packet = packet_ref(whole);
    feed->shared_key.position = lag->present;
    feed->shared_key.made_us = scene->agenda->now_us;
    return 1;
}

/* These two return 1 if they have sent it on, or 0 if it must wait. */

static int grant_shared_key(struct feed *feed, const struct lag *lag, struct error *err)
{
    const struct packet *shared_key = feed->shared_key.packet;
    bool serves =
        shared_key && shared_key->sizes[lag->form] && feed->shared_key.position > lag->position;
    int status = serves ? 1 : renew_shared_key(feed, lag, err);
    if (status <= 0)
        return status;
    stats_count(feed->feeds->scene->stats, COUNTER_CATCH_UPS, 1);
    channel_grant(feed->channel, feed->shared_key.packet, feed->shared_key.position);
    return 1;
}

static int grant_catch_up(struct feed *feed, const struct lag *lag, struct error *err)
{
    struct packet *catch_up;
    int status = feed->kind->catch_up(feed, lag->position, lag->form, &catch_up, err);
    if (status < 0 || !catch_up)
        return status;
    bool smaller = catch_up->sizes[lag->form] < lag->missed_bytes;
    stats_count(feed->feeds->scene->stats, COUNTER_CATCH_UPS, smaller);
    channel_grant(feed->channel, smaller ? catch_up : NULL, lag->present);
    return 1;
}

static bool link_is_free(struct feed *feed, const struct lag *lag)
{
    struct agenda *agenda = feed->feeds->scene->agenda;
    return !lag->pacing.estimator ||
           agenda_is_due(
               agenda,
               estimator_predict(lag->pacing.estimator, agenda->now_us, agenda->doorbell).free_us);
}

int serve_behind(struct feed *feed, struct error *err)
{
    const struct scene *scene = feed->feeds->scene;
    int64_t until_us = clock_now_us() + WORK_SLICE_US;
    channel_retry_deferred(feed->channel);
    for (struct lag lag; channel_first_behind(feed->channel, &lag);) {
        if (clock_now_us() > until_us) {
            agenda_wake_now(scene->agenda);
            break;
        }
        if (feed->kind->add_encoder && feed->kind->add_encoder(feed, &lag))
            continue;
        if (!link_is_free(feed, &lag)) {
            channel_defer(feed->channel);
            continue;
        }
        enum pressure pressure = budget_stream_pressure(scene->budget);
        int status = pressure >= (lag.slow ? PRESSURE_CROWDED : PRESSURE_FULL)
                         ? grant_shared_key(feed, &lag, err)
                         : grant_catch_up(feed, &lag, err);
        if (status < 0)
            return status;
        if (status == 0) {
            channel_defer(feed->channel);
            agenda_wake_at(scene->agenda, scene->agenda->now_us + RETRY_US);
        }
    }
    return 0;
}

void trim_memory(struct feed *feed)
{
    if (feed->shared_key.packet && feed->shared_key.packet->references == 1)
        packet_unref(&feed->shared_key.packet);
    if (budget_stream_pressure(feed->feeds->scene->budget) >= PRESSURE_TIGHT)
        channel_clear_ring(feed->channel);
}
