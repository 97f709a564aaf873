#include "lib/judge.h"

void judge_release(struct judge *judge, struct engine *engine)
{
    baseline_release(&judge->reference, engine);
    judge->seq = 0;
}

static int take_reference(struct judge *judge, const struct view *view,
                          const struct judge_terms *terms, struct error *err)
{
    judge->version = view->version;
    judge->seq = view->surface->seq;
    if (judge_keeps_picture(terms))
        return baseline_set(&judge->reference, view->surface->engine, &view->picture, false, err);
    baseline_release(&judge->reference, view->surface->engine);
    return 0;
}

int judge_await_change(struct judge *judge, const struct view *view,
                       const struct judge_terms *terms, struct error *err)
{
    judge->quiet_since_us = 0;
    return take_reference(judge, view, terms, err);
}

int judge_await_change_after(struct judge *judge, struct view *view, struct past *past,
                             uint64_t seq, const struct judge_terms *terms, struct error *err)
{
    if (!tile_set_any(view_tiles_after_seq(view, seq)))
        return judge_await_change(judge, view, terms, err);
    judge->seq = seq > view->surface->seq ? 0 : seq;
    bool compares = judge_keeps_picture(terms) || past_hinges_on_edges(past, view, seq);
    int status = compares ? past_recall(past, view, seq, &judge->reference, err) : 0;
    if (status != 0)
        return min_int(status, 0);
    struct tile_set changed = {0};
    status = past_changed_tiles(past, view, seq, &terms->ignored, &changed, err);
    if (status == 0 && !tile_set_any(&changed))
        status = judge_await_change(judge, view, terms, err);
    tile_set_free(&changed);
    return status;
}

static int compare_pixels(struct judge *judge, const struct view *view, const struct carets *carets,
                          const struct judge_terms *terms, int64_t now_us, struct change *out,
                          struct error *err)
{
    struct engine *engine = view->surface->engine;
    struct ignored blinks = {0};
    for (int i = 0; i < CARETS_MAX; i++) {
        if (caret_explain(&carets->list[i], judge->seq, now_us).kind == CHANGE_BLINK)
            blinks.rects[blinks.count++] =
                view_geometry_project(&view->geometry, carets->list[i].place);
    }
    struct diff_terms how = {.max_pixels = terms->tolerance, .ignored = &terms->ignored};
    struct diff_result result;
    int status = baseline_excuse(&judge->reference, engine, &view->picture, &blinks, err);
    if (status == 0)
        status =
            baseline_compare(&judge->reference, engine, &view->picture, &how, &result, NULL, err);
    if (status < 0)
        return status;
    *out = (struct change){diff_is_match(&result, &how) ? CHANGE_NONE : CHANGE_REAL};
    for (int i = 0; i < CARETS_MAX && out->kind == CHANGE_REAL; i++) {
        const struct caret *caret = &carets->list[i];
        if (rect_contains(view_geometry_project(&view->geometry, caret->place), result.box))
            *out = caret_explain(caret, judge->seq, now_us);
    }
    return 0;
}

/* What a new version of the view amounts to. */
static int find_change(struct judge *judge, const struct view *view, const struct carets *carets,
                       const struct judge_terms *terms, int64_t now_us, struct change *out,
                       struct error *err)
{
    static const struct carets none = {0};
    if (terms->awaits_any_change && !judge->quiet_since_us)
        carets = &none;
    if (pixels_same_size(&judge->reference.picture, &view->picture))
        return compare_pixels(judge, view, carets, terms, now_us, out, err);
    *out = carets_explain(carets, view->surface, view->geometry.source, judge->seq, now_us);
    if (out->kind == CHANGE_NONE) /* the view itself has moved, as with its monitor */
        out->kind = CHANGE_REAL;
    return 0;
}

int judge_look(struct judge *judge, const struct view *view, const struct carets *carets,
               const struct judge_terms *terms, int64_t now_us, struct error *err)
{
    struct change change = {CHANGE_NONE};
    int status = judge->version == view->version
                     ? 0
                     : find_change(judge, view, carets, terms, now_us, &change, err);
    judge->doubt = change;
    if (status < 0 || change.kind == CHANGE_IN_DOUBT)
        return status;
    judge->version = view->version;
    if (change.kind == CHANGE_REAL)
        judge->quiet_since_us = now_us;
    bool keeps_reference =
        change.kind != CHANGE_REAL && judge->reference.picture.data && judge_keeps_picture(terms);
    return keeps_reference ? 0 : take_reference(judge, view, terms, err);
}

int64_t judge_still_since_us(const struct judge *judge)
{
    if (!judge->quiet_since_us)
        return INT64_MAX;
    bool doubts = judge->doubt.kind == CHANGE_IN_DOUBT;
    return later_us(judge->quiet_since_us, doubts ? judge->doubt.changed_us : 0);
}
