/* How the view differs from a baseline. */
#include <inttypes.h>
#include <stdlib.h>

#include "codec/files/picture_files.h"
#include "server/api/report.h"
#include "server/jobs/view_job.h"

struct diff_job {
    struct view_job view_job;
    struct diff_job_options options;
    struct pixels file;    /* in host memory, so that it outlives an engine that fails */
    struct needle *needle; /* likewise */
    struct baseline baseline;
    struct claim claim;
    int64_t caret_since_us; /* since when a caret alone has been in the way of a match; or 0 */
};

static int read_baseline(struct job *job, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)job;
    const struct bytes *png = diff->options.baseline_png;
    int status = png_file_read_alpha(png->data, png->size, &diff->file, err);
    if (status >= 0)
        status = baseline_make_needle(&diff->needle, &diff->file, &diff->options.diff, err);
    diff->options.diff.needle = diff->needle;
    return status;
}

static int prepare(struct view_job *view_job, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)view_job;
    if (diff->file.data) /* from when the view was of another window */
        return 1;
    if (!pool_has_room(view_job->job.jobs->pool))
        return 0;
    struct view_geometry size;
    const struct bytes *png = diff->options.baseline_png;
    int status = png_file_size(png->data, png->size, &size.width, &size.height, err);
    if (status < 0)
        return status;
    const struct view_geometry *view = &view_job->view->view.geometry;
    bool fits = size.width == view->width && size.height == view->height;
    /* With a wait, the view may yet come to the baseline's size. */
    if (!fits && !wait_is_asked(&view_job->wait.options))
        return error_set(err, FAULT_INVALID, "the baseline is %dx%d, but the view is %dx%d",
                         size.width, size.height, view->width, view->height);
    const struct diff_options *options = &diff->options.diff;
    int pictures =
        2 + options->ignored->transparent + (diff_is_scored(options) ? BASELINE_SCORE_PICTURES : 0);
    status = views_claim(view_job->job.jobs->scene, &diff->claim, pictures, &size, err);
    if (status < 0)
        return status;
    job_delegate(&view_job->job, read_baseline);
    return 1;
}

static int compare(struct diff_job *diff, struct diff_result *result, struct bytes *png,
                   struct error *err)
{
    struct engine *engine = diff->view_job.job.jobs->scene->engine;
    const struct diff_options *options = &diff->options.diff;
    int status = 0;
    if (!diff->baseline.picture.data)
        status =
            baseline_set(&diff->baseline, engine, &diff->file, options->ignored->transparent, err);
    return status < 0
               ? status
               : baseline_compare(&diff->baseline, engine, &diff->view_job.view->view.picture,
                                  options, result, png, err);
}

/* A bar that is seen to blink, and is all that differs. A block could hide a letter that does. */
static const struct caret *caret_in(const struct view_job *view_job,
                                    const struct diff_result *result)
{
    const struct carets *carets = &view_job->job.shared->cache.carets;
    for (const struct caret *caret = carets->list; caret < carets->list + CARETS_MAX; caret++) {
        struct rect place = view_geometry_project(&view_job->view->view.geometry, caret->place);
        if (caret->blinks && caret_is_bar(caret) && rect_contains(place, result->box) &&
            2 * result->box.height > place.height)
            return caret;
    }
    return NULL;
}

/* The baseline's phase comes round within a blink, unless the caret has stopped or it fades. */
static bool matches_but_for_caret(struct diff_job *diff, const struct diff_result *result)
{
    struct view_job *view_job = &diff->view_job;
    const struct caret *caret = caret_in(view_job, result);
    if (!caret || !diff->caret_since_us)
        diff->caret_since_us = caret ? caret->changed_us : 0;
    if (!caret ||
        view_job->job.jobs->scene->scheduler->now_us >= diff->caret_since_us + BLINK_MAX_US)
        return caret;
    view_job->rematch_us = diff->caret_since_us + BLINK_MAX_US;
    return false;
}

static int matches(struct view_job *view_job, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)view_job;
    if (!pixels_same_size(&view_job->view->view.picture, &diff->file))
        return false;
    struct diff_result result;
    int status = compare(diff, &result, NULL, err);
    if (status < 0)
        return status;
    if (!diff_is_match(&result, &diff->options.diff))
        return matches_but_for_caret(diff, &result);
    diff->caret_since_us = 0;
    return true;
}

static int explain_mismatch(struct view_job *view_job, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)view_job;
    const struct pixels *picture = &view_job->view->view.picture;
    if (!pixels_same_size(picture, &diff->file))
        return error_set(err, FAULT_TIMEOUT, "%s: the baseline is %dx%d, but the view is %dx%d",
                         err->text, diff->file.width, diff->file.height, picture->width,
                         picture->height);
    struct diff_result result;
    int status = compare(diff, &result, NULL, err);
    if (status < 0)
        return status;
    if (diff->needle)
        error_describe(err, "%s: the score is %g", err->text, diff->baseline.score);
    const struct rect *box = &result.box;
    return error_set(err, FAULT_TIMEOUT,
                     "%s: %" PRIu64 " pixels differ by up to %d, within %d,%d,%d,%d; "
                     "/diff.png?mode=highlight shows them",
                     err->text, result.changed_pixels, result.max_delta, box->x, box->y, box->width,
                     box->height);
}

static int answer(struct view_job *view_job, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)view_job;
    struct bytes png = {0};
    struct diff_result result;
    int status = compare(diff, &result, diff->options.as_picture ? &png : NULL, err);
    if (status < 0 || diff->options.as_picture)
        return job_give_png(&view_job->job, status, &png, err);
    json_t *json = report_diff(&result, &diff->options.diff, &diff->file);
    if (diff->needle)
        json_object_set_new(json, "score", json_real(diff->baseline.score));
    if (diff->caret_since_us && !view_job->wait.unmatched) {
        json_object_set_new(json, "match", json_true());
        json_object_set_new(json, "caret", report_rect(result.box));
    }
    return job_give_json(&view_job->job, json, err);
}

static void drop_engine(struct view_job *view_job)
{
    baseline_release(&((struct diff_job *)view_job)->baseline, view_job->job.jobs->scene->engine);
}

static void release(struct view_job *view_job)
{
    struct diff_job *diff = (struct diff_job *)view_job;
    drop_engine(view_job);
    pixels_free(&diff->file);
    free(diff->needle);
    claim_release(&diff->claim);
}

struct job *diff_job_new(const struct picture_request *request,
                         const struct diff_job_options *options)
{
    static const struct view_job_ops kind = {prepare, matches,     explain_mismatch,
                                             answer,  drop_engine, release};
    struct diff_job *diff = view_job_new(&kind, sizeof *diff, request);
    if (!diff)
        return NULL;
    diff->view_job.needs_worker = true;
    diff->view_job.makes_file = options->as_picture;
    diff->view_job.wait.options.change.awaits_any_change = true;
    diff->options = *options;
    diff->options.diff.ignored = &diff->view_job.wait.options.change.ignored;
    return &diff->view_job.job;
}
