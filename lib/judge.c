#include "lib/judge.h"

#include "base/clock.h"

void judge_release(struct judge *judge, struct engine *engine)
{
    baseline_release(&judge->reference, engine);
}

static int take_reference(struct judge *judge, const struct view *view,
                          const struct judge_terms *terms, struct error *err)
{
    if (!judge_keeps_picture(terms))
        return 0;
    return baseline_set(&judge->reference, view->surface->engine, &view->picture, false, err);
}

int judge_await_change(struct judge *judge, const struct view *view,
                       const struct judge_terms *terms, struct error *err)
{
    judge->quiet_since_us = 0;
    judge->version = view->version;
    return take_reference(judge, view, terms, err);
}

int judge_await_change_after(struct judge *judge, struct view *view, struct past *past,
                             uint64_t seq, const struct judge_terms *terms, struct error *err)
{
    if (!tile_set_any(view_tiles_after_seq(view, seq)))
        return judge_await_change(judge, view, terms, err);
    int status =
        judge_keeps_picture(terms) ? past_recall(past, view, seq, &judge->reference, err) : 0;
    if (status != 0)
        return min_int(status, 0);
    struct tile_set changed = {0};
    status = past_changed_tiles(past, view, seq, &terms->ignored, &changed, err);
    if (status == 0 && !tile_set_any(&changed))
        status = judge_await_change(judge, view, terms, err);
    tile_set_free(&changed);
    return status;
}

/* Returns whether a new version of the view differs enough from the reference. */
static int has_changed(struct judge *judge, const struct view *view,
                       const struct judge_terms *terms, struct error *err)
{
    if (!pixels_same_size(&judge->reference.picture, &view->picture))
        return true;
    struct diff_terms how = {.max_pixels = terms->tolerance, .ignored = &terms->ignored};
    struct diff_result result;
    int status = baseline_compare(&judge->reference, view->surface->engine, &view->picture, &how,
                                  &result, NULL, err);
    return status < 0 ? status : !diff_is_match(&result, &how);
}

int judge_look(struct judge *judge, const struct view *view, const struct judge_terms *terms,
               int64_t now_us, struct error *err)
{
    if (judge->version == view->version)
        return 0;
    judge->version = view->version;
    int changed = has_changed(judge, view, terms, err);
    if (changed <= 0)
        return changed;
    judge->quiet_since_us = now_us;
    return terms->stable_ms > 0 ? take_reference(judge, view, terms, err) : 0;
}

int64_t judge_met_us(const struct judge *judge, const struct judge_terms *terms)
{
    return judge->quiet_since_us ? judge->quiet_since_us + terms->stable_ms * US_PER_MS : INT64_MAX;
}
