#include "server/feeds/client_encoders.h"

#include <math.h>
#include <stdlib.h>

/* A step is to end so long before the link is free, or each large frame would cost the next. */
#define LEAD_US (12 * US_PER_MS)
#define LONGEST_WORK_US (30 * US_PER_MS)
/* Rejoining and falling behind again loses the tiles that are late, so only this link rejoins. */
#define FAST_BYTES_PER_S 25e6
/* Or any, after so long with an exact picture, if so many encoders are taken. */
#define IDLE_ENCODERS_MAX 4
#define IDLE_US (3 * US_PER_S)

enum worker_state {
    IDLE,
    WORKING,
    ORPHANED, /* the worker frees the encoder */
};

struct client_encoder {
    struct client_encoder *next;
    struct subscriber *subscriber;
    struct pacing pacing; /* it lasts as long as the subscriber */
    enum encoding encoding;
    struct claim claim;
    int frames; /* of the feed, at the last step */
    int64_t inexact_us;
    bool would_rejoin;

    _Atomic enum worker_state state; /* while it is WORKING, the worker owns the rest */
    struct task task;
    struct drafter *drafter;
    struct packer packer;
    struct stats *stats;
    struct draft_step step;
    int64_t stamped_us; /* the time of its last picture */
    int status;
    int64_t work_us;
    struct packet *packet;
};

static void encoder_free(struct client_encoder *encoder)
{
    drafter_free(encoder->drafter);
    packer_release(&encoder->packer);
    packet_unref(&encoder->packet);
    free(encoder);
}

static void work(void *context)
{
    struct client_encoder *encoder = context;
    struct message message;
    struct error err;
    int64_t began_us = clock_now_us();
    encoder->status = drafter_step(encoder->drafter, &encoder->step, &message, &err);
    if (encoder->status > 0) {
        encoder->packet = packet_of_message(
            &encoder->packer, message, ENCODING_BIT(encoder->encoding), encoder->stamped_us, &err);
        encoder->status = encoder->packet ? 0 : -1;
        stats_time(encoder->stats, STAGE_DRAFT, began_us);
    }
    encoder->work_us = earlier_us(clock_now_us() - began_us, LONGEST_WORK_US);
    if (atomic_exchange(&encoder->state, IDLE) == ORPHANED)
        encoder_free(encoder);
}

static int most_encoders(const struct feed *feed)
{
    const struct view_geometry *size = &feed->view->view.geometry;
    double each_mb = DRAFTER_PICTURES * 4.0 * size->width * size->height / (1 << 20);
    return (int)fmax(fmin(CLIENT_ENCODERS_MAX_MB / each_mb, CLIENT_ENCODERS_MAX), 1);
}

bool encoders_add(struct client_encoders *encoders, struct feed *feed, const struct lag *lag,
                  struct client_picture picture)
{
    struct feeds *feeds = feed->feeds;
    if (!lag->pacing.drafts.codec || feeds->encoder_count >= most_encoders(feed) ||
        feed->status < 0)
        return false;
    struct client_encoder *encoder = malloc(sizeof *encoder);
    if (!encoder)
        return false;
    *encoder = (struct client_encoder){.next = encoders->list,
                                       .subscriber = lag->subscriber,
                                       .pacing = lag->pacing,
                                       .encoding = lag->encoding,
                                       .frames = encoders->frames - 1,
                                       .task = {work, encoder, .is_budgeted = true},
                                       .drafter = drafter_new(lag->pacing.drafts, picture),
                                       .packer.account = feeds->packer.account,
                                       .stats = feeds->scene->stats};
    if (!encoder->drafter || views_claim(feeds->scene, &encoder->claim, DRAFTER_PICTURES,
                                         &feed->view->view.geometry, &(struct error){0}) < 0) {
        encoder_free(encoder);
        return false;
    }
    subscriber_attach_encoder(lag->subscriber);
    encoders->list = encoder;
    feeds->encoder_count++;
    scheduler_wake_now(feeds->scene->scheduler);
    return true;
}

static void remove_encoder(struct client_encoder **link, struct feed *feed, uint64_t position)
{
    struct client_encoder *encoder = *link;
    *link = encoder->next;
    subscriber_detach_encoder(encoder->subscriber, position);
    claim_release(&encoder->claim);
    feed->feeds->encoder_count--;
    scheduler_wake_now(feed->feeds->scene->scheduler);
    if (atomic_exchange(&encoder->state, ORPHANED) != WORKING)
        encoder_free(encoder);
}

bool encoders_follow(struct client_encoders *encoders, const struct feed *feed, int64_t time_us)
{
    if (encoders->version == feed->view->view.version)
        return false;
    encoders->version = feed->view->view.version;
    encoders->frames++;
    encoders->frame_us = time_us;
    return true;
}

bool encoders_want_ring(const struct client_encoders *encoders)
{
    const struct client_encoder *encoder = encoders->list;
    while (encoder && !encoder->would_rejoin)
        encoder = encoder->next;
    return encoder;
}

static int take_view(struct drafter *drafter, struct view *view, struct error *err)
{
    int status = view_draw_cursor(view, err);
    return view_erase_cursor(view, status < 0 ? status : drafter_take(drafter, view, err), err);
}

static int start_step(struct client_encoder *encoder, const struct client_encoders *encoders,
                      struct feed *feed, struct link_estimate link)
{
    struct scene *scene = feed->feeds->scene;
    struct view *view = &feed->view->view;
    struct error err;
    int frames = encoders->frames - encoder->frames, status = 0;
    if (frames && (status = views_refresh(scene, feed->view, &err)) == 0 &&
        (status = views_claim(scene, &encoder->claim, DRAFTER_PICTURES, &view->geometry, &err)) ==
            0)
        status = take_view(encoder->drafter, view, &err);
    if (status < 0) {
        scene_blames_engine(scene, &err);
        return status;
    }
    int64_t now_us = clock_now_us(), time_us = frames ? encoders->frame_us : now_us;
    encoder->frames = encoders->frames;
    encoder->stamped_us = later_us(time_us, encoder->stamped_us);
    encoder->step = (struct draft_step){now_us,
                                        clock_date_us(encoder->stamped_us),
                                        frames,
                                        link.bytes_per_s,
                                        link.is_known,
                                        .may_be_fast = link.may_be_fast,
                                        .is_capped = link.is_capped};
    encoder->state = WORKING;
    pool_submit(feed->feeds->pool, &encoder->task);
    return 0;
}

static void update_would_rejoin(struct client_encoder *encoder, struct feed *feed,
                                struct link_estimate link)
{
    struct scheduler *scheduler = feed->feeds->scene->scheduler;
    if (!drafter_is_exact(encoder->drafter))
        encoder->inexact_us = scheduler->now_us;
    encoder->would_rejoin =
        drafter_is_exact(encoder->drafter) &&
        (link.bytes_per_s >= FAST_BYTES_PER_S ||
         (feed->feeds->encoder_count >= min_int(IDLE_ENCODERS_MAX, most_encoders(feed)) &&
          scheduler_is_due(scheduler, encoder->inexact_us + IDLE_US)));
}

/* Returns below 0 if it cannot go on. */
static int run_encoder(struct client_encoder *encoder, const struct client_encoders *encoders,
                       struct feed *feed, uint64_t ring_version, bool *rejoins)
{
    struct scheduler *scheduler = feed->feeds->scene->scheduler;
    int ready = subscriber_is_ready(encoder->subscriber);
    bool is_working = encoder->state == WORKING; /* read once: it may end at any moment */
    if (ready < 0 || (!is_working && encoder->status < 0))
        return -1;
    if (is_working || !ready)
        return 0;
    if (encoder->packet) {
        subscriber_send(encoder->subscriber, encoder->packet, 0);
        packet_unref(&encoder->packet);
        return 0;
    }
    struct link_estimate link =
        estimator_predict(encoder->pacing.estimator, scheduler->now_us, scheduler->wake_fd);
    bool wanted_ring = encoder->would_rejoin;
    update_would_rejoin(encoder, feed, link);
    *rejoins = encoder->would_rejoin && drafter_version(encoder->drafter) == ring_version;
    if (encoder->would_rejoin && !wanted_ring)
        scheduler_wake_now(scheduler);
    int64_t due_us = drafter_due_us(encoder->drafter, encoders->frames != encoder->frames);
    if (*rejoins || feed->status < 0 || feed->view->shared->status < 0 ||
        link.free_us == INT64_MAX ||
        !scheduler_is_due(scheduler, later_us(later_us(due_us, link.probed_us),
                                              link.free_us - LEAD_US - encoder->work_us)))
        return 0;
    return start_step(encoder, encoders, feed, link);
}

void encoders_run(struct client_encoders *encoders, struct feed *feed, uint64_t ring_version,
                  uint64_t position)
{
    for (struct client_encoder **link = &encoders->list; *link;) {
        bool rejoins = false;
        if (run_encoder(*link, encoders, feed, ring_version, &rejoins) < 0 || rejoins)
            remove_encoder(link, feed, rejoins ? position : 0);
        else
            link = &(*link)->next;
    }
}

void encoders_remove_all(struct client_encoders *encoders, struct feed *feed)
{
    while (encoders->list)
        remove_encoder(&encoders->list, feed, 0);
}
