#include "server/feeds/laggards.h"

#define RATION_LIFE_US US_PER_S

static int renew_ration(struct feed *feed, const struct lag *lag, struct error *err)
{
    const struct scene *scene = feed->room->scene;
    if (budget_stream_pressure(scene->budget) >= PRESSURE_TIGHT ||
        scene->agenda->now_us < feed->ration.made_us + RATION_LIFE_US)
        return 0;
    struct packet *whole;
    int status = feed->kind->catch_up(feed, 0, lag->form, &whole, err);
    if (status < 0 || !whole)
        return status;
    packet_unref(&feed->ration.packet);
    feed->ration.packet = packet_ref(whole);
    feed->ration.position = lag->present;
    feed->ration.made_us = scene->agenda->now_us;
    return 1;
}

/* These two return 1 if they have sent it on, or 0 if it must wait. */

static int grant_ration(struct feed *feed, const struct lag *lag, struct error *err)
{
    const struct packet *ration = feed->ration.packet;
    bool serves = ration && ration->sizes[lag->form] && feed->ration.position > lag->position;
    int status = serves ? 1 : renew_ration(feed, lag, err);
    if (status <= 0)
        return status;
    stats_count(feed->room->scene->stats, COUNTER_CATCH_UPS, 1);
    channel_grant(feed->channel, feed->ration.packet, feed->ration.position);
    return 1;
}

static int grant_catch_up(struct feed *feed, const struct lag *lag, struct error *err)
{
    struct packet *catch_up;
    int status = feed->kind->catch_up(feed, lag->position, lag->form, &catch_up, err);
    if (status < 0 || !catch_up)
        return status;
    bool smaller = catch_up->sizes[lag->form] < lag->missed_bytes;
    stats_count(feed->room->scene->stats, COUNTER_CATCH_UPS, smaller);
    channel_grant(feed->channel, smaller ? catch_up : NULL, lag->present);
    return 1;
}

static bool link_is_free(struct feed *feed, const struct lag *lag)
{
    struct agenda *agenda = feed->room->scene->agenda;
    return !lag->pacing.gauge ||
           agenda_is_due(
               agenda, gauge_outlook(lag->pacing.gauge, agenda->now_us, agenda->doorbell).free_us);
}

int laggards_tend(struct feed *feed, struct error *err)
{
    const struct scene *scene = feed->room->scene;
    int64_t until_us = clock_now_us() + WORK_SLICE_US;
    channel_recall(feed->channel);
    for (struct lag lag; channel_first_stuck(feed->channel, &lag);) {
        if (clock_now_us() > until_us) {
            agenda_wake_now(scene->agenda);
            break;
        }
        if (feed->kind->enrol && feed->kind->enrol(feed, &lag))
            continue;
        if (!link_is_free(feed, &lag)) {
            channel_set_aside(feed->channel);
            continue;
        }
        enum pressure pressure = budget_stream_pressure(scene->budget);
        int status = pressure >= (lag.slow ? PRESSURE_CROWDED : PRESSURE_FULL)
                         ? grant_ration(feed, &lag, err)
                         : grant_catch_up(feed, &lag, err);
        if (status < 0)
            return status;
        if (status == 0) {
            channel_set_aside(feed->channel);
            agenda_wake_at(scene->agenda, scene->agenda->now_us + RETRY_US);
        }
    }
    return 0;
}

void laggards_shed(struct feed *feed)
{
    if (feed->ration.packet && feed->ration.packet->references == 1)
        packet_unref(&feed->ration.packet);
    if (budget_stream_pressure(feed->room->scene->budget) >= PRESSURE_TIGHT)
        channel_shed(feed->channel);
}
