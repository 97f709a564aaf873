#include "lib/change_detector.h"

void detector_release(struct change_detector *detector, struct engine *engine)
{
    baseline_release(&detector->reference, engine);
    detector->seq = 0;
}

static int take_reference(struct change_detector *detector, const struct view *view,
                          const struct change_options *options, struct error *err)
{
    detector->version = view->version;
    detector->seq = view->surface->seq;
    if (detector_keeps_picture(options))
        return baseline_set(&detector->reference, view->surface->engine, &view->picture, false,
                            err);
    baseline_release(&detector->reference, view->surface->engine);
    return 0;
}

int detector_await_change(struct change_detector *detector, const struct view *view,
                          const struct change_options *options, struct error *err)
{
    detector->quiet_since_us = 0;
    return take_reference(detector, view, options, err);
}

int detector_await_change_after(struct change_detector *detector, struct view *view,
                                struct frame_cache *cache, uint64_t seq,
                                const struct change_options *options, struct error *err)
{
    if (!tile_set_any(view_tiles_after_seq(view, seq)))
        return detector_await_change(detector, view, options, err);
    detector->seq = seq > view->surface->seq ? 0 : seq;
    bool compares =
        detector_keeps_picture(options) || frame_cache_hinges_on_edges(cache, view, seq);
    int status = compares ? frame_cache_draw(cache, view, seq, &detector->reference, err) : 0;
    if (status != 0)
        return min_int(status, 0);
    struct tile_set changed = {0};
    status = frame_cache_changed_tiles(cache, view, seq, &options->ignored, &changed, err);
    if (status == 0 && !tile_set_any(&changed))
        status = detector_await_change(detector, view, options, err);
    tile_set_free(&changed);
    return status;
}

static int compare_pixels(struct change_detector *detector, const struct view *view,
                          const struct carets *carets, const struct change_options *options,
                          int64_t now_us, struct change *out, struct error *err)
{
    struct engine *engine = view->surface->engine;
    struct ignored blinks = {0};
    for (int i = 0; i < CARETS_MAX; i++) {
        if (caret_explain(&carets->list[i], detector->seq, now_us).kind == CHANGE_BLINK)
            blinks.rects[blinks.count++] =
                view_geometry_project(&view->geometry, carets->list[i].place);
    }
    struct diff_options how = {.max_pixels = options->tolerance, .ignored = &options->ignored};
    struct diff_result result;
    int status = baseline_excuse(&detector->reference, engine, &view->picture, &blinks, err);
    if (status == 0)
        status = baseline_compare(&detector->reference, engine, &view->picture, &how, &result, NULL,
                                  err);
    if (status < 0)
        return status;
    *out = (struct change){diff_is_match(&result, &how) ? CHANGE_NONE : CHANGE_REAL};
    for (int i = 0; i < CARETS_MAX && out->kind == CHANGE_REAL; i++) {
        const struct caret *caret = &carets->list[i];
        if (rect_contains(view_geometry_project(&view->geometry, caret->place), result.box))
            *out = caret_explain(caret, detector->seq, now_us);
    }
    return 0;
}

/* What a new version of the view amounts to. */
static int find_change(struct change_detector *detector, const struct view *view,
                       const struct carets *carets, const struct change_options *options,
                       int64_t now_us, struct change *out, struct error *err)
{
    static const struct carets none = {0};
    if (options->awaits_any_change && !detector->quiet_since_us)
        carets = &none;
    if (pixels_same_size(&detector->reference.picture, &view->picture))
        return compare_pixels(detector, view, carets, options, now_us, out, err);
    *out = carets_explain(carets, view->surface, view->geometry.source, detector->seq, now_us);
    if (out->kind == CHANGE_NONE) /* the view itself has moved, as with its monitor */
        out->kind = CHANGE_REAL;
    return 0;
}

int detector_update(struct change_detector *detector, const struct view *view,
                    const struct carets *carets, const struct change_options *options,
                    int64_t now_us, struct error *err)
{
    struct change change = {CHANGE_NONE};
    int status = detector->version == view->version
                     ? 0
                     : find_change(detector, view, carets, options, now_us, &change, err);
    detector->doubt = change;
    if (status < 0 || change.kind == CHANGE_IN_DOUBT)
        return status;
    detector->version = view->version;
    if (change.kind == CHANGE_REAL)
        detector->quiet_since_us = now_us;
    bool keeps_reference = change.kind != CHANGE_REAL && detector->reference.picture.data &&
                           detector_keeps_picture(options);
    return keeps_reference ? 0 : take_reference(detector, view, options, err);
}

int64_t detector_still_since_us(const struct change_detector *detector)
{
    if (!detector->quiet_since_us)
        return INT64_MAX;
    bool doubts = detector->doubt.kind == CHANGE_IN_DOUBT;
    return later_us(detector->quiet_since_us, doubts ? detector->doubt.changed_us : 0);
}
