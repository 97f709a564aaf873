#include "server/jobs/targeting.h"

#include "server/jobs/jobs.h"

/* How long a target must keep its place. What has been seen to move may do so in steps. */
#define REST_US (100 * US_PER_MS)
#define REST_AFTER_MOVING_US (300 * US_PER_MS)
/* A window that is closing may still have a second match. */
#define AMBIGUOUS_US (500 * US_PER_MS)
#define HOVER_INTERVAL_US (500 * US_PER_MS)

static bool is_at_rest(struct targeting *targeting, struct rect place)
{
    int64_t looked_us = targeting->lookup.looked_us;
    if (!targeting->placed_us || !rect_equal(place, targeting->place)) {
        targeting->has_moved = !rect_is_empty(targeting->place);
        targeting->place = place;
        targeting->placed_us = looked_us;
    }
    return looked_us - targeting->placed_us >=
           (targeting->has_moved ? REST_AFTER_MOVING_US : REST_US);
}

static bool is_disabled(const struct lookup *lookup, const struct action *action)
{
    return lookup->target->kind == TARGET_ELEMENT && action->kind == ACTION_CLICK &&
           !element_is(lookup->candidates[0].element, STATE_ENABLED);
}

/* For the only candidate. It returns as targeting_run does. */
static int aim(struct targeting *targeting, const struct action *action, bool is_late,
               struct point *out, struct error *err)
{
    const struct lookup *lookup = &targeting->lookup;
    const struct candidate *candidate = &lookup->candidates[0];
    struct error why;
    bool rests = is_at_rest(targeting, candidate->place);
    int status = lookup_reach(lookup, candidate, out, &why);
    if (status == 0 && is_disabled(lookup, action))
        status = error_set(&why, FAULT_HIDDEN, "is disabled");
    if (status == 0 && rests)
        return 1;
    if (status == FAULT_RETRY && !is_late &&
        lookup->looked_us >= targeting->hovered_us + HOVER_INTERVAL_US) {
        targeting->hovered_us = lookup->looked_us;
        return FAULT_RETRY;
    }
    /* However short the timeout or slow the looks, a target has the time to show that it rests. */
    if (is_late && !targeting->late_us)
        targeting->late_us = lookup->looked_us;
    bool may_rest = status == 0 && targeting->placed_us <= targeting->late_us;
    if (status != FAULT_UNSUPPORTED && (!is_late || may_rest))
        return 0;
    error_describe(err, "%s", "");
    lookup_describe(lookup, candidate, err);
    message_append(err, " %s", status < 0 ? why.text : "is still moving");
    if (status == FAULT_UNSUPPORTED)
        return status;
    message_append(err, ", after %d ms", action->timeout_ms);
    return FAULT_TIMEOUT;
}

/* Judges the last look, and returns as targeting_run does. */
static int judge(struct targeting *targeting, struct action *action, size_t index,
                 struct point *hover, struct error *err)
{
    struct lookup *lookup = &targeting->lookup;
    enum presence presence = action->awaits_absence ? PRESENCE_GONE : PRESENCE_FOUND;
    bool is_late = lookup->looked_us >= targeting->deadline_us;
    if (lookup->count != 1)
        targeting->placed_us = 0;
    if (lookup->count <= 1)
        targeting->ambiguous_us = 0;
    if (!lookup_is_met(lookup, presence))
        return is_late ? lookup_explain(lookup, presence, action->timeout_ms, err) : 0;
    if (action->kind == ACTION_WAIT)
        return 1;
    if (lookup->count > 1) {
        if (!targeting->ambiguous_us)
            targeting->ambiguous_us = lookup->looked_us;
        bool lasts = lookup->looked_us >= targeting->ambiguous_us + AMBIGUOUS_US;
        return is_late || lasts ? lookup_explain_ambiguity(lookup, err) : 0;
    }
    if (action->kind == ACTION_WINDOW) {
        action->window = lookup->candidates[0].window->id;
        return 1;
    }
    int status = aim(targeting, action, is_late, hover, err);
    action->points[index] = *hover;
    return status;
}

int targeting_run(struct targeting *targeting, struct job *job, struct action *action,
                  int64_t limit_us, struct point *hover, struct error *err)
{
    struct lookup *lookup = &targeting->lookup;
    int64_t now_us = job->jobs->scene->scheduler->now_us;
    if (!targeting->deadline_us)
        targeting->deadline_us = earlier_us(now_us + action->timeout_ms * US_PER_MS, limit_us);
    while (targeting->found_count < action->target_count) {
        /* Where a drag begins is found last, so that it is still there for the press. */
        size_t index = action->target_count - 1 - targeting->found_count;
        if (!lookup->target)
            *lookup = (struct lookup){&action->targets[index], now_us, .keeps_best = true,
                                      .ignores_view = true};
        int status = lookup_update(lookup, job, err);
        if (action->awaits_absence && (status == FAULT_NO_WINDOW || status == FAULT_HIDDEN))
            return 1; /* with the view's window */
        if (status > 0)
            status = judge(targeting, action, index, hover, err);
        if (status <= 0)
            return status;
        if (lookup->count)
            action->targets[index].found = lookup->candidates[0].place;
        lookup_release(lookup);
        *targeting = (struct targeting){targeting->deadline_us, targeting->found_count + 1};
    }
    return 1;
}

void targeting_release(struct targeting *targeting)
{
    lookup_release(&targeting->lookup);
    *targeting = (struct targeting){0};
}
