/* How the view differs from a baseline. */
#include <inttypes.h>

#include "codec/files/picture_files.h"
#include "server/api/report.h"
#include "server/jobs/look.h"

struct diff_job {
    struct look look;
    struct diff_order order;
    struct pixels file; /* in host memory, so that it outlives an engine that fails */
    struct baseline baseline;
    struct claim claim;
    int64_t caret_since_us; /* since when a caret alone has been in the way of a match; or 0 */
};

static int read_baseline(struct job *job, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)job;
    const struct bytes *png = diff->order.baseline_png;
    return png_file_read_alpha(png->data, png->size, &diff->file, err);
}

static int prepare(struct look *look, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)look;
    if (diff->file.data) /* from when the view was of another window */
        return 1;
    if (!pool_has_room(look->job.room->pool))
        return 0;
    struct view_geometry size;
    const struct bytes *png = diff->order.baseline_png;
    int status = png_file_size(png->data, png->size, &size.width, &size.height, err);
    if (status < 0)
        return status;
    const struct view_geometry *view = &look->view->view.geometry;
    bool fits = size.width == view->width && size.height == view->height;
    /* With a wait, the view may yet come to the baseline's size. */
    if (!fits && !wait_is_asked(&look->wait.terms))
        return error_set(err, FAULT_INVALID, "the baseline is %dx%d, but the view is %dx%d",
                         size.width, size.height, view->width, view->height);
    int pictures = 2 + diff->order.terms.ignored->transparent;
    status = views_claim(look->job.room->scene, &diff->claim, pictures, &size, err);
    if (status < 0)
        return status;
    job_delegate(&look->job, read_baseline);
    return 1;
}

static int compare(struct diff_job *diff, struct diff_result *result, struct bytes *png,
                   struct error *err)
{
    struct engine *engine = diff->look.job.room->scene->engine;
    const struct diff_terms *terms = &diff->order.terms;
    int status = 0;
    if (!diff->baseline.picture.data)
        status =
            baseline_set(&diff->baseline, engine, &diff->file, terms->ignored->transparent, err);
    return status < 0 ? status
                      : baseline_compare(&diff->baseline, engine, &diff->look.view->view.picture,
                                         terms, result, png, err);
}

/* A bar that is seen to blink, and is all that differs. A block could hide a letter that does. */
static const struct caret *caret_in(const struct look *look, const struct diff_result *result)
{
    const struct carets *carets = &look->job.shared->past.carets;
    for (const struct caret *caret = carets->list; caret < carets->list + CARETS_MAX; caret++) {
        struct rect place = view_geometry_project(&look->view->view.geometry, caret->place);
        if (caret->blinks && caret_is_bar(caret) && rect_contains(place, result->box) &&
            2 * result->box.height > place.height)
            return caret;
    }
    return NULL;
}

/* The baseline's phase comes round within a blink, unless the caret has stopped or it fades. */
static bool matches_but_for_caret(struct diff_job *diff, const struct diff_result *result)
{
    struct look *look = &diff->look;
    const struct caret *caret = caret_in(look, result);
    if (!caret || !diff->caret_since_us)
        diff->caret_since_us = caret ? caret->changed_us : 0;
    if (!caret || look->job.room->scene->scheduler->now_us >= diff->caret_since_us + BLINK_MAX_US)
        return caret;
    look->rematch_us = diff->caret_since_us + BLINK_MAX_US;
    return false;
}

static int matches(struct look *look, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)look;
    if (!pixels_same_size(&look->view->view.picture, &diff->file))
        return false;
    struct diff_result result;
    int status = compare(diff, &result, NULL, err);
    if (status < 0)
        return status;
    if (!diff_is_match(&result, &diff->order.terms))
        return matches_but_for_caret(diff, &result);
    diff->caret_since_us = 0;
    return true;
}

static int explain_mismatch(struct look *look, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)look;
    const struct pixels *picture = &look->view->view.picture;
    if (!pixels_same_size(picture, &diff->file))
        return error_set(err, FAULT_TIMEOUT, "%s: the baseline is %dx%d, but the view is %dx%d",
                         err->text, diff->file.width, diff->file.height, picture->width,
                         picture->height);
    struct diff_result result;
    int status = compare(diff, &result, NULL, err);
    if (status < 0)
        return status;
    const struct rect *box = &result.box;
    return error_set(err, FAULT_TIMEOUT,
                     "%s: %" PRIu64 " pixels differ by up to %d, within %d,%d,%d,%d; "
                     "/diff.png?mode=highlight shows them",
                     err->text, result.changed_pixels, result.max_delta, box->x, box->y, box->width,
                     box->height);
}

static int answer(struct look *look, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)look;
    struct bytes png = {0};
    struct diff_result result;
    int status = compare(diff, &result, diff->order.as_picture ? &png : NULL, err);
    if (status < 0 || diff->order.as_picture)
        return job_give_png(&look->job, status, &png, err);
    json_t *json = report_diff(&result, &diff->order.terms, &diff->file);
    if (diff->caret_since_us && !look->wait.unmatched) {
        json_object_set_new(json, "match", json_true());
        json_object_set_new(json, "caret", report_rect(result.box));
    }
    return job_give_json(&look->job, json, err);
}

static void drop_engine(struct look *look)
{
    baseline_release(&((struct diff_job *)look)->baseline, look->job.room->scene->engine);
}

static void let_go(struct look *look)
{
    struct diff_job *diff = (struct diff_job *)look;
    drop_engine(look);
    pixels_free(&diff->file);
    claim_release(&diff->claim);
}

struct job *diff_job_new(const struct look_terms *look, const struct diff_order *order)
{
    static const struct look_kind kind = {prepare, matches,     explain_mismatch,
                                          answer,  drop_engine, let_go};
    struct diff_job *diff = look_new(&kind, sizeof *diff, look);
    if (!diff)
        return NULL;
    diff->look.needs_worker = true;
    diff->look.makes_file = order->as_picture;
    diff->look.wait.terms.judge.awaits_any_change = true;
    diff->order = *order;
    diff->order.terms.ignored = &diff->look.wait.terms.judge.ignored;
    return &diff->look.job;
}
