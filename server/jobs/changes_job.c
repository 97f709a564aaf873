/* Where the view has changed. */
#include "server/api/report.h"
#include "server/jobs/view_job.h"

struct changes_job {
    struct view_job view_job;
    uint64_t since;
};

/* Whether exactly this span is marked in that row, with no marked tile on either side. */
static bool has_span(const struct tile_set *tiles, int row, struct tile_span wanted)
{
    if (row < 0 || row >= tiles->rows)
        return false;
    for (struct tile_span span = {0}; tile_set_next_span(tiles, row, tiles->columns, &span);) {
        if (span.first >= wanted.first)
            return span.first == wanted.first && span.end == wanted.end;
    }
    return false;
}

/* Equal spans in successive rows make one rectangle. */
static json_t *rects_json(const struct tile_set *tiles)
{
    const struct rect bounds = {0, 0, tiles->width, tiles->height};
    json_t *rects = json_array();
    for (int row = 0; row < tiles->rows; row++) {
        for (struct tile_span span = {0}; tile_set_next_span(tiles, row, tiles->columns, &span);) {
            if (has_span(tiles, row - 1, span))
                continue;
            struct rect rect = {span.first * TILE_SIDE, row * TILE_SIDE,
                                (span.end - span.first) * TILE_SIDE, TILE_SIDE};
            for (int below = row + 1; has_span(tiles, below, span); below++)
                rect.height += TILE_SIDE;
            if (json_array_append_new(rects, report_rect(rect_intersect(rect, bounds))) < 0) {
                json_decref(rects);
                return NULL;
            }
        }
    }
    return rects;
}

static int answer(struct view_job *view_job, struct error *err)
{
    struct job *job = &view_job->job;
    struct tile_set tiles = {0};
    int status = frame_cache_changed_tiles(&job->shared->cache, &view_job->view->view,
                                           ((struct changes_job *)view_job)->since,
                                           &view_job->wait.options.change.ignored, &tiles, err);
    if (status == 0)
        status =
            job_give_json(job,
                          json_pack("{sI sb so}", "seq", (json_int_t)job->answer.facts.seq,
                                    "changed", tile_set_any(&tiles), "rects", rects_json(&tiles)),
                          err);
    tile_set_free(&tiles);
    return status;
}

struct job *changes_job_new(const struct picture_request *request, uint64_t since)
{
    static const struct view_job_ops kind = {.answer = answer};
    struct changes_job *changes = view_job_new(&kind, sizeof *changes, request);
    if (!changes)
        return NULL;
    changes->view_job.job.params.shape.cursor = false; /* the pointer is no change */
    changes->view_job.wait.options.change.awaits_any_change = true;
    changes->since = since;
    return &changes->view_job.job;
}
