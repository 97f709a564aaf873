#include "server/loop/answers.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/analysis.h"
#include "server/loop/feeds.h"
#include "server/loop/head_start.h"
#include "server/report/report.h"

static int give_json(struct job *job, json_t *json, struct error *err)
{
    job->json = json;
    return json ? 1 : error_no_memory(err);
}

/* Takes `png`, which holds a file unless `status` is an error. */
static int give_png(struct job *job, int status, struct bytes *png, struct error *err)
{
    if (status < 0)
        bytes_free(png);
    else
        status = picture_file_of_bytes(png, &job->file, err);
    return status < 0 ? status : 1;
}

static int answer_segments(struct engine *engine, const struct view *view, struct job *job,
                           struct error *err)
{
    struct bytes png = {0};
    int status = analysis_segments_png(engine, &view->picture, job->segment_limits, &png, err);
    return give_png(job, status, &png, err);
}

static int answer_histogram(struct engine *engine, const struct view *view, struct job *job,
                            struct error *err)
{
    struct histogram histogram;
    int status =
        engine->ops->histogram(engine, &view->picture, job->segment_limits, &histogram, err);
    return status < 0 ? status : give_json(job, report_histogram(&histogram), err);
}

static int answer_diff(struct engine *engine, const struct view *view, struct job *job,
                       struct error *err)
{
    struct bytes png = {0};
    struct diff_result diff;
    bool as_picture = job->kind == JOB_DIFF_PICTURE;
    int status = analysis_diff(engine, &view->picture, &job->progress.baseline, job->threshold,
                               job->diff_mode, &diff, as_picture ? &png : NULL, err);
    if (status < 0 || as_picture)
        return give_png(job, status, &png, err);
    return give_json(job, report_diff(&diff, view->picture.width, view->picture.height), err);
}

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

static int answer_changes(struct view *view, struct job *job, struct error *err)
{
    const struct tile_set *tiles = view_tiles_after_seq(view, job->since);
    return give_json(job,
                     json_pack("{sI sb so}", "seq", (json_int_t)job->facts.seq, "changed",
                               tile_set_any(tiles), "rects", rects_json(tiles)),
                     err);
}

static struct picture_facts facts_of(const struct shared_view *view)
{
    const struct target *target = view->target;
    struct picture_facts facts = {
        .seq = target->surface.seq,
        .time_us = target->changed_us,
        .source = rect_moved(view->view.geometry.source, target->place.x, target->place.y),
    };
    snprintf(facts.tag, sizeof facts.tag, "\"%" PRIu64 "\"", view->view.version);
    return facts;
}

int answer_from_view(struct loop_state *state, struct job *job, struct error *err)
{
    struct shared_view *shared = job->progress.view;
    job->facts = facts_of(shared);
    switch (job->kind) {
    case JOB_SNAPSHOT:
        if (job->format == FILE_PNG)
            head_start_grant(shared);
        return picture_file_of_view(state, state->job_pool, shared, job->format, job->quality,
                                    &job->file, err);
    case JOB_SEGMENTS:
        return answer_segments(state->engine, &shared->view, job, err);
    case JOB_HISTOGRAM:
        return answer_histogram(state->engine, &shared->view, job, err);
    case JOB_CHANGES:
        return answer_changes(&shared->view, job, err);
    case JOB_DIFF:
    case JOB_DIFF_PICTURE:
        return answer_diff(state->engine, &shared->view, job, err);
    default: {
        int status = feeds_subscribe(state, job, err);
        return status < 0 ? status : 1;
    }
    }
}

/* Adds the place to `json`, and takes that. */
static json_t *with_place(json_t *json, struct rect place)
{
    if (json_object_update_new(json, report_rect(place)) == 0)
        return json;
    json_decref(json);
    return NULL;
}

int answer_screen(struct loop_state *state, struct job *job, struct error *err)
{
    const struct screen_layout *layout;
    int status = source_describe(state->source, &layout, err);
    if (status < 0)
        return source_status(state->source)->online ? status : targets_offline(state, err);
    json_t *monitors = json_array(), *windows = json_array();
    for (int i = 0; i < layout->monitor_count; i++) {
        const struct monitor *monitor = &layout->monitors[i];
        json_t *json = json_pack("{ss sb}", "name", monitor->name, "primary", monitor->primary);
        json_array_append_new(monitors, with_place(json, monitor->place));
    }
    for (int i = 0; i < layout->window_count; i++) {
        const struct window *window = &layout->windows[i];
        json_t *json = json_pack("{sI ss}", "id", (json_int_t)window->id, "title", window->title);
        json_array_append_new(windows, with_place(json, window->place));
    }
    json_t *pointer = layout->has_pointer
                          ? json_pack("{si si}", "x", layout->pointer_x, "y", layout->pointer_y)
                          : json_null();
    return give_json(job,
                     json_pack("{si si so so so}", "width", layout->width, "height", layout->height,
                               "monitors", monitors, "windows", windows, "pointer", pointer),
                     err);
}
