#include "server/loop/wait.h"

#include "server/loop/views.h"

static int64_t met_us(const struct wait *wait, const struct wait_terms *terms)
{
    return wait->quiet_since_us ? wait->quiet_since_us + terms->stable_ms * US_PER_MS : INT64_MAX;
}

int64_t wait_due_us(const struct wait *wait, const struct wait_terms *terms)
{
    return met_us(wait, terms) < wait->deadline_us ? met_us(wait, terms) : wait->deadline_us;
}

static int keep_reference(struct loop_state *state, struct wait *wait, struct error *err)
{
    struct engine *engine = state->engine;
    const struct view *view = &wait->view->view;
    if (!pixels_same_size(&wait->reference, &view->picture)) {
        engine->ops->picture_free(engine, &wait->reference);
        int status = views_claim(state, &wait->claimed_bytes, 1, &view->geometry, err);
        if (status >= 0)
            status = engine->ops->picture_new(engine, &wait->reference, view->picture.width,
                                              view->picture.height, err);
        if (status < 0)
            return status;
    }
    return engine->ops->draw(engine,
                             &(struct drawing){wait->reference, view->picture, .gray = false}, err);
}

/* Whether a new version of the view starts a quiet spell: the first one, or another. */
static int starts_spell(struct loop_state *state, struct wait *wait, const struct wait_terms *terms,
                        struct error *err)
{
    struct view *view = &wait->view->view;
    if (!wait->quiet_since_us)
        return !terms->has_after || tile_set_any(view_tiles_after_seq(view, terms->after));
    if (!pixels_same_size(&wait->reference, &view->picture))
        return true;
    struct diff_request request = {.picture = view->picture, .baseline = wait->reference};
    struct diff_result difference;
    int status = state->engine->ops->diff(state->engine, &request, &difference, err);
    return status < 0 ? status : difference.changed_pixels > (uint64_t)terms->tolerance;
}

static int take_in_change(struct loop_state *state, struct wait *wait,
                          const struct wait_terms *terms, struct error *err)
{
    wait->judged_version = wait->view->view.version;
    int status = starts_spell(state, wait, terms, err);
    if (status <= 0)
        return status;
    wait->quiet_since_us = clock_now_us();
    return terms->tolerance > 0 && terms->stable_ms > 0 ? keep_reference(state, wait, err) : 0;
}

int wait_judge(struct loop_state *state, struct wait *wait, const struct wait_terms *terms,
               struct error *err)
{
    wait->judged_seq = wait->view->target->surface.seq;
    int status = views_refresh(state, wait->view, err);
    if (status >= 0 && wait->judged_version != wait->view->view.version)
        status = take_in_change(state, wait, terms, err);
    if (status < 0)
        return status;
    if ((wait->quiet_since_us && terms->stable_ms == 0) || state_is_due(state, met_us(wait, terms)))
        return WAIT_MET;
    return state_is_due(state, wait->deadline_us) ? WAIT_TIMED_OUT : WAIT_PENDING;
}

void wait_drop_engine(struct loop_state *state, struct wait *wait)
{
    state->engine->ops->picture_free(state->engine, &wait->reference);
    views_unclaim(state, &wait->claimed_bytes);
}

void wait_release(struct loop_state *state, struct wait *wait)
{
    wait_drop_engine(state, wait);
    views_release(state, &wait->view);
}
