#include "server/feeds/tutors.h"

#include <stdlib.h>

#include "server/drafts/drafter.h"

/* A step is to end so long before the link is free, or each large frame would cost the next. */
#define LEAD_US (12 * US_PER_MS)
#define LONGEST_WORK_US (30 * US_PER_MS)
/* Rejoining and falling behind again blanks the tiles that are late, so only this link rejoins. */
#define FAST_BYTES_PER_S 25e6
/* Or any, after so long with an exact picture, if all tutors are taken. */
#define IDLE_US (3 * US_PER_S)

enum worker_state {
    IDLE,
    WORKING,
    DONE,
    ORPHANED, /* the worker frees the tutor */
};

struct tutor {
    struct tutor *next;
    struct subscriber *pupil;
    struct pacing pacing; /* it lasts as long as the pupil */
    enum form form;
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

static void tutor_free(struct tutor *tutor)
{
    drafter_free(tutor->drafter);
    packer_release(&tutor->packer);
    packet_unref(&tutor->packet);
    free(tutor);
}

static void work(void *context)
{
    struct tutor *tutor = context;
    struct message message;
    struct error err;
    int64_t began_us = clock_now_us();
    tutor->status = drafter_step(tutor->drafter, &tutor->step, &message, &err);
    if (tutor->status > 0) {
        tutor->packet = packet_of_message(&tutor->packer, message, FORM_BIT(tutor->form),
                                          tutor->step.time_us, &err);
        tutor->status = tutor->packet ? 0 : -1;
        stats_time(tutor->stats, STAGE_DRAFT, began_us);
    }
    tutor->work_us = earlier_us(clock_now_us() - began_us, LONGEST_WORK_US);
    if (atomic_exchange(&tutor->state, DONE) == ORPHANED)
        tutor_free(tutor);
}

bool tutors_enrol(struct tutors *tutors, struct feed *feed, const struct lag *lag, uint64_t version)
{
    struct feeds *room = feed->room;
    if (!lag->pacing.drafts.codec || room->tutor_count == TUTORS_MAX || feed->status < 0)
        return false;
    struct tutor *tutor = malloc(sizeof *tutor);
    if (!tutor)
        return false;
    *tutor = (struct tutor){.next = tutors->list,
                            .pacing = lag->pacing,
                            .form = lag->form,
                            .frames = tutors->frames - 1,
                            .task = {work, tutor, .paid = true},
                            .drafter = drafter_new(lag->pacing.drafts, version),
                            .packer.account = room->packer.account,
                            .stats = room->scene->stats};
    if (!tutor->drafter || views_claim(room->scene, &tutor->claim, DRAFTER_PICTURES,
                                       &feed->view->view.geometry, &(struct error){0}) < 0) {
        tutor_free(tutor);
        return false;
    }
    tutor->pupil = channel_enrol(feed->channel);
    tutors->list = tutor;
    room->tutor_count++;
    agenda_wake_now(room->scene->agenda);
    return true;
}

static void dismiss(struct tutor **link, struct feed *feed, uint64_t position)
{
    struct tutor *tutor = *link;
    *link = tutor->next;
    channel_dismiss(tutor->pupil, position);
    claim_release(&tutor->claim);
    feed->room->tutor_count--;
    agenda_wake_now(feed->room->scene->agenda);
    if (atomic_exchange(&tutor->state, ORPHANED) != WORKING)
        tutor_free(tutor);
}

bool tutors_follow(struct tutors *tutors, const struct feed *feed, int64_t time_us)
{
    if (tutors->version == feed->view->view.version)
        return false;
    tutors->version = feed->view->view.version;
    tutors->frames++;
    tutors->frame_us = time_us;
    return true;
}

bool tutors_want_ring(const struct tutors *tutors)
{
    const struct tutor *tutor = tutors->list;
    while (tutor && !tutor->would_rejoin)
        tutor = tutor->next;
    return tutor;
}

bool tutors_serve_recorder(const struct tutors *tutors)
{
    const struct tutor *tutor = tutors->list;
    while (tutor && !tutor->pacing.drafts.whole)
        tutor = tutor->next;
    return tutor;
}

static int start_step(struct tutor *tutor, const struct tutors *tutors, struct feed *feed,
                      struct outlook link)
{
    struct scene *scene = feed->room->scene;
    struct view *view = &feed->view->view;
    struct error err;
    int frames = tutors->frames - tutor->frames, status = 0;
    if (frames && (status = views_refresh(scene, feed->view, &err)) == 0 &&
        (status = views_claim(scene, &tutor->claim, DRAFTER_PICTURES, &view->geometry, &err)) == 0)
        status = drafter_take(tutor->drafter, view, &err);
    if (status < 0) {
        scene_blames_engine(scene, &err);
        return status;
    }
    int64_t now_us = clock_now_us(), time_us = frames ? tutors->frame_us : now_us;
    tutor->frames = tutors->frames;
    tutor->stamped_us = later_us(time_us, tutor->stamped_us);
    tutor->step = (struct draft_step){now_us, clock_date_us(tutor->stamped_us), frames,
                                      link.bytes_per_s, link.is_known};
    tutor->state = WORKING;
    pool_submit(feed->room->pool, &tutor->task);
    return 0;
}

static void judge_rejoining(struct tutor *tutor, struct feed *feed, struct outlook link)
{
    struct agenda *agenda = feed->room->scene->agenda;
    if (!drafter_is_exact(tutor->drafter))
        tutor->inexact_us = agenda->now_us;
    tutor->would_rejoin =
        drafter_is_exact(tutor->drafter) && (link.bytes_per_s >= FAST_BYTES_PER_S ||
                                             (feed->room->tutor_count == TUTORS_MAX &&
                                              agenda_is_due(agenda, tutor->inexact_us + IDLE_US)));
}

/* Returns below 0 if it cannot go on. */
static int tend(struct tutor *tutor, const struct tutors *tutors, struct feed *feed,
                uint64_t ring_version, bool *rejoins)
{
    struct agenda *agenda = feed->room->scene->agenda;
    enum pupil_state pupil = channel_pupil_state(tutor->pupil);
    bool is_working = tutor->state == WORKING; /* read once: it may end at any moment */
    if (pupil == PUPIL_LEFT || (!is_working && tutor->status < 0))
        return -1;
    if (is_working || pupil == PUPIL_BUSY)
        return 0;
    if (tutor->packet) {
        channel_teach(tutor->pupil, tutor->packet);
        packet_unref(&tutor->packet);
        return 0;
    }
    struct outlook link = gauge_outlook(tutor->pacing.gauge, agenda->now_us, agenda->doorbell);
    bool wanted_ring = tutor->would_rejoin;
    judge_rejoining(tutor, feed, link);
    *rejoins = tutor->would_rejoin && drafter_version(tutor->drafter) == ring_version;
    if (tutor->would_rejoin && !wanted_ring)
        agenda_wake_now(agenda);
    int64_t due_us = drafter_due_us(tutor->drafter, tutors->frames != tutor->frames);
    if (*rejoins || feed->status < 0 || feed->view->shared->status < 0 ||
        link.free_us == INT64_MAX ||
        !agenda_is_due(agenda, later_us(due_us, link.free_us - LEAD_US - tutor->work_us)))
        return 0;
    return start_step(tutor, tutors, feed, link);
}

void tutors_tend(struct tutors *tutors, struct feed *feed, uint64_t ring_version, uint64_t position)
{
    for (struct tutor **link = &tutors->list; *link;) {
        bool rejoins = false;
        if (tend(*link, tutors, feed, ring_version, &rejoins) < 0 || rejoins)
            dismiss(link, feed, rejoins ? position : 0);
        else
            link = &(*link)->next;
    }
}

void tutors_dismiss_all(struct tutors *tutors, struct feed *feed, struct packet *picture,
                        uint64_t position)
{
    while (tutors->list) {
        if (picture)
            channel_teach(tutors->list->pupil, picture);
        dismiss(&tutors->list, feed, picture ? position : 0);
    }
}
