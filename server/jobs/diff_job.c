/* How the view differs from a baseline. */
#include <errno.h>

#include "codec/files/picture_files.h"
#include "lib/analysis.h"
#include "server/jobs/look.h"
#include "server/report/report.h"

struct diff_job {
    struct look look;
    struct diff_terms terms;
    struct pixels baseline;
    struct claim claim;
};

static int read_baseline(struct job *job, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)job;
    const struct bytes *png = diff->terms.baseline_png;
    return png_file_read(png->data, png->size, &diff->baseline, err);
}

static int prepare(struct look *look, struct error *err)
{
    struct diff_job *diff = (struct diff_job *)look;
    if (!pool_has_room(look->job.room->pool))
        return 0;
    struct view_geometry size;
    const struct bytes *png = diff->terms.baseline_png;
    int status = png_file_size(png->data, png->size, &size.width, &size.height, err);
    if (status < 0)
        return status;
    const struct view_geometry *view = &look->view->view.geometry;
    bool fits = size.width == view->width && size.height == view->height;
    /* With a wait, the view may yet come to the baseline's size. */
    if (!fits && !wait_is_asked(&look->wait.terms))
        return error_set(err, -EINVAL, "the baseline is %dx%d, but the view is %dx%d", size.width,
                         size.height, view->width, view->height);
    status = views_claim(look->job.room->scene, &diff->claim, 1, &size, err);
    if (status < 0)
        return status;
    job_delegate(&look->job, read_baseline);
    return 1;
}

static int answer(struct look *look, struct error *err)
{
    const struct diff_job *diff = (struct diff_job *)look;
    const struct diff_terms *terms = &diff->terms;
    const struct pixels *picture = &look->view->view.picture;
    struct bytes png = {0};
    struct diff_result result;
    int status =
        analysis_diff(look->job.room->scene->engine, picture, &diff->baseline, terms->threshold,
                      terms->mode, &result, terms->as_picture ? &png : NULL, err);
    if (status < 0 || terms->as_picture)
        return job_give_png(&look->job, status, &png, err);
    return job_give_json(&look->job, report_diff(&result, picture->width, picture->height), err);
}

static void let_go(struct look *look)
{
    struct diff_job *diff = (struct diff_job *)look;
    pixels_free(&diff->baseline);
    claim_release(&diff->claim);
}

struct job *diff_job_new(const struct look_terms *look, const struct diff_terms *terms)
{
    static const struct look_kind kind = {prepare, answer, let_go};
    struct diff_job *diff = look_new(&kind, sizeof *diff, look);
    if (!diff)
        return NULL;
    diff->look.needs_worker = true;
    diff->look.makes_file = terms->as_picture;
    diff->terms = *terms;
    return &diff->look.job;
}
