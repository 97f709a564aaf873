#include "server/scene/wait.h"

#include <errno.h>

static int64_t met_us(const struct wait *wait)
{
    return wait->quiet_since_us ? wait->quiet_since_us + wait->terms.stable_ms * US_PER_MS
                                : INT64_MAX;
}

static int64_t due_us(const struct wait *wait)
{
    return met_us(wait) < wait->deadline_us ? met_us(wait) : wait->deadline_us;
}

int wait_start(struct scene *scene, struct wait *wait, struct shared_surface *shared,
               const struct view_params *params, int64_t asked_us, struct error *err)
{
    struct view_params judged = *params;
    judged.shape.cursor = false;
    wait->deadline_us = asked_us + wait->terms.timeout_ms * US_PER_MS;
    return views_acquire(scene, shared, &judged, &wait->view, err);
}

bool wait_has_news(const struct wait *wait)
{
    const struct shared_surface *shared = wait->view->shared;
    return wait->judged_seq != shared->surface.seq || shared->fresh_us >= due_us(wait);
}

static int keep_reference(struct scene *scene, struct wait *wait, struct error *err)
{
    struct engine *engine = scene->engine;
    const struct view *view = &wait->view->view;
    if (!pixels_same_size(&wait->reference, &view->picture)) {
        engine->ops->picture_free(engine, &wait->reference);
        int status = views_claim(scene, &wait->claim, 1, &view->geometry, err);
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
static int starts_spell(struct scene *scene, struct wait *wait, struct error *err)
{
    struct view *view = &wait->view->view;
    if (!wait->quiet_since_us)
        return !wait->terms.has_after ||
               tile_set_any(view_tiles_after_seq(view, wait->terms.after));
    if (!pixels_same_size(&wait->reference, &view->picture))
        return true;
    struct diff_request request = {.picture = view->picture, .baseline = wait->reference};
    struct diff_result difference;
    int status = scene->engine->ops->diff(scene->engine, &request, &difference, err);
    return status < 0 ? status : difference.changed_pixels > (uint64_t)wait->terms.tolerance;
}

static int take_in_change(struct scene *scene, struct wait *wait, struct error *err)
{
    wait->judged_version = wait->view->view.version;
    int status = starts_spell(scene, wait, err);
    if (status <= 0)
        return status;
    wait->quiet_since_us = clock_now_us();
    return wait->terms.tolerance > 0 && wait->terms.stable_ms > 0 ? keep_reference(scene, wait, err)
                                                                  : 0;
}

int wait_judge(struct scene *scene, struct wait *wait, struct error *err)
{
    wait->judged_seq = wait->view->shared->surface.seq;
    int status = views_refresh(scene, wait->view, err);
    if (status >= 0 && wait->judged_version != wait->view->view.version)
        status = take_in_change(scene, wait, err);
    if (status < 0)
        return status;
    if (wait->quiet_since_us && wait->terms.stable_ms == 0)
        return WAIT_MET;
    /* Its time is up only once the source has told of all that was drawn until then. */
    struct shared_surface *shared = wait->view->shared;
    if (!agenda_is_due(scene->agenda, due_us(wait)) || !surfaces_freshen(shared, due_us(wait)))
        return WAIT_PENDING;
    if (shared->fresh_us >= met_us(wait))
        return WAIT_MET;
    if (!wait->terms.fail_at_timeout)
        return WAIT_TIMED_OUT;
    return error_set(err, -ETIME, "the view did not %s within the timeout of %d ms",
                     wait->quiet_since_us ? "settle" : "change", wait->terms.timeout_ms);
}

void wait_drop_engine(struct scene *scene, struct wait *wait)
{
    scene->engine->ops->picture_free(scene->engine, &wait->reference);
    claim_release(&wait->claim);
}

void wait_release(struct scene *scene, struct wait *wait)
{
    wait_drop_engine(scene, wait);
    views_release(scene, &wait->view);
}
