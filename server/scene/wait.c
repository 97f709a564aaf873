#include "server/scene/wait.h"

#include <errno.h>

#define WINDOW_POLL_US (50 * US_PER_MS)

static int64_t met_us(const struct wait *wait)
{
    return wait->unmatched ? INT64_MAX : judge_met_us(&wait->judge, &wait->terms.judge);
}

static int64_t unanswered_us(const struct wait *wait)
{
    bool awaits = wait->expects_reaction && !wait->judge.quiet_since_us;
    return awaits ? wait->began_us + wait->terms.react_ms * US_PER_MS : INT64_MAX;
}

static int64_t due_us(const struct wait *wait)
{
    int64_t deadline_us = wait->began_us + wait->terms.timeout_ms * US_PER_MS;
    return earlier_us(earlier_us(met_us(wait), unanswered_us(wait)), deadline_us);
}

int wait_for_window(struct scene *scene, const struct wait_terms *terms, int64_t asked_us,
                    int64_t *next_us, struct error *err)
{
    struct agenda *agenda = scene->agenda;
    int64_t deadline_us = asked_us + terms->timeout_ms * US_PER_MS;
    if (agenda->now_us >= deadline_us)
        return error_set(err, terms->on_timeout == ON_TIMEOUT_FAIL ? -ETIME : -ENOENT,
                         "%s, after the timeout of %d ms", err->text, terms->timeout_ms);
    *next_us = earlier_us(agenda->now_us + WINDOW_POLL_US, deadline_us);
    agenda_wake_at(agenda, *next_us);
    return 0;
}

bool wait_outlives_window(const struct wait *wait, const struct view_params *params, int status)
{
    return (status == -ENOENT || status == -EAGAIN) && params->title[0] &&
           wait_is_asked(&wait->terms) && !wait->terms.has_after && !wait->expects_reaction;
}

int wait_start(struct scene *scene, struct wait *wait, struct shared_surface *shared,
               const struct view_params *params, int64_t asked_us, struct error *err)
{
    struct view_params judged = *params;
    judged.shape.cursor = false;
    wait_count_from(wait, asked_us);
    return views_acquire(scene, shared, &judged, &wait->view, err);
}

bool wait_has_news(const struct wait *wait)
{
    const struct shared_surface *shared = wait->view->shared;
    return wait->judged_seq != shared->surface.seq || shared->fresh_us >= due_us(wait);
}

static int refresh(struct scene *scene, struct wait *wait, struct error *err)
{
    int status = views_refresh(scene, wait->view, err);
    if (status < 0 || !judge_keeps_picture(&wait->terms.judge))
        return status;
    return views_claim(scene, &wait->claim, 1, &wait->view->view.geometry, err);
}

int wait_expect_reaction(struct scene *scene, struct wait *wait, struct error *err)
{
    wait->expects_reaction = true;
    if (wait->terms.has_after)
        return 0;
    int status = refresh(scene, wait, err);
    return status < 0
               ? status
               : judge_await_change(&wait->judge, &wait->view->view, &wait->terms.judge, err);
}

static int look(struct scene *scene, struct wait *wait, struct error *err)
{
    const struct wait_terms *terms = &wait->terms;
    struct shared_surface *shared = wait->view->shared;
    struct view *view = &wait->view->view;
    int status = refresh(scene, wait, err);
    if (status >= 0 && terms->has_after && !wait->judged_seq)
        status = judge_await_change_after(&wait->judge, view, &shared->past, terms->after,
                                          &terms->judge, err);
    if (status < 0)
        return status;
    wait->judged_seq = shared->surface.seq;
    return judge_look(&wait->judge, view, &terms->judge, clock_now_us(), err);
}

static const char *unmet_part(const struct wait *wait)
{
    if (!wait->judge.quiet_since_us)
        return "change";
    return wait->unmatched ? "match the baseline" : "settle";
}

int wait_judge(struct scene *scene, struct wait *wait, struct error *err)
{
    int status = look(scene, wait, err);
    if (status < 0)
        return status;
    if (met_us(wait) != INT64_MAX && wait->terms.judge.stable_ms == 0)
        return WAIT_MET;
    /* Its time is up only once the source has told of all that was drawn until then. */
    struct shared_surface *shared = wait->view->shared;
    if (!agenda_is_due(scene->agenda, due_us(wait)) || !surfaces_freshen(shared, due_us(wait)))
        return WAIT_PENDING;
    if (shared->fresh_us >= met_us(wait))
        return WAIT_MET;
    if (shared->fresh_us >= unanswered_us(wait))
        return WAIT_UNCHANGED;
    if (wait->terms.on_timeout == ON_TIMEOUT_PICTURE)
        return WAIT_TIMED_OUT;
    return error_set(err, -ETIME, "the view did not %s within the timeout of %d ms",
                     unmet_part(wait), wait->terms.timeout_ms);
}

struct wait_report wait_report(const struct wait *wait)
{
    bool changed = wait->judge.quiet_since_us;
    int64_t still_us = judge_met_us(&wait->judge, &wait->terms.judge);
    return (struct wait_report){changed, changed && wait->view->shared->fresh_us < still_us};
}

void wait_drop_engine(struct scene *scene, struct wait *wait)
{
    judge_release(&wait->judge, scene->engine);
    claim_release(&wait->claim);
}

void wait_release(struct scene *scene, struct wait *wait)
{
    wait_drop_engine(scene, wait);
    views_release(scene, &wait->view);
    *wait = (struct wait){.terms = wait->terms};
}
