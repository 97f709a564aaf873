/* Small pictures as targets. */
#include "codec/files/picture_files.h"
#include "server/api/report.h"
#include "server/jobs/jobs.h"

/* Matches whose scores are closer than this are equally good, unless one is exact. */
#define SCORE_MARGIN 0.02
/* After so long, the nearest place so far will do. */
#define NEAREST_MAX_US (3 * US_PER_S)

static void open_search(void *context)
{
    struct lookup *lookup = context;
    const struct target *target = lookup->target;
    struct pixels image = {0};
    int status =
        png_file_read_alpha(target->image.data, target->image.size, &image, &lookup->open_error);
    if (status >= 0)
        status = search_open(&lookup->search, &image, target->min_score, &lookup->open_error);
    pixels_free(&image);
    lookup->open_status = status;
    lookup->job->with_worker = false;
}

/* Returns like a step. */
static int read_image(struct lookup *lookup, struct error *err)
{
    struct job *job = lookup->job;
    const struct bytes *png = &lookup->target->image;
    if (lookup->task.run) {
        *err = lookup->open_error;
        return lookup->open_status < 0 ? lookup->open_status : 1;
    }
    if (!pool_has_room(job->jobs->pool))
        return 0;
    struct view_geometry size;
    int status = png_file_size(png->data, png->size, &size.width, &size.height, err);
    if (status >= 0)
        status = views_claim(job->jobs->scene, &lookup->image_claim, SEARCH_PICTURES, &size, err);
    if (status < 0)
        return status;
    lookup->task = (struct task){open_search, .context = lookup};
    job->with_worker = true;
    pool_submit(job->jobs->pool, &lookup->task);
    return 0;
}

/* Until there is a view, a worker may have the search. */
static void drop_engine(struct lookup *lookup)
{
    if (lookup->searched)
        search_drop_engine(lookup->search);
    lookup->searched_seq = 0;
}

static void release_view(struct lookup *lookup)
{
    drop_engine(lookup);
    views_release(lookup->job->jobs->scene, &lookup->searched);
}

/* The pointer is no part of what is searched, and the job may have gone on to another window. */
static int refresh_view(struct lookup *lookup, struct error *err)
{
    struct job *job = lookup->job;
    struct scene *scene = job->jobs->scene;
    struct view_params params = job->params;
    params.shape.cursor = false;
    if (lookup->searched && lookup->searched->shared != job->shared)
        release_view(lookup);
    int status =
        lookup->searched ? 0 : views_acquire(scene, job->shared, &params, &lookup->searched, err);
    if (status == 0)
        status = views_refresh(scene, lookup->searched, err);
    return status < 0 ? status
                      : views_claim(scene, &lookup->claim, SEARCH_PICTURES,
                                    &lookup->searched->view.geometry, err);
}

static struct candidate candidate_of(const struct lookup *lookup, struct search_match match)
{
    const struct batch_view *view = &lookup->view;
    struct view_geometry back = {
        {0, 0, view->width, view->height}, view->source.width, view->source.height};
    struct rect place = view_geometry_project(&back, match.place);
    return (struct candidate){rect_moved(place, view->source.x, view->source.y), match.place,
                              .score = match.score};
}

static int list_matches(struct lookup *lookup, struct error *err)
{
    size_t count;
    const struct search_match *matches = search_matches(lookup->search, &count);
    int status = lookup_begin_list(lookup, err);
    for (size_t i = 0; i < count && status == 0; i++) {
        struct candidate candidate = candidate_of(lookup, matches[i]);
        double best = matches[0].score;
        candidate.rank = best == 1 ? candidate.score < 1 : best - candidate.score >= SCORE_MARGIN;
        status = lookup_add(lookup, candidate, err);
    }
    return status < 0 ? status : 1;
}

static int look(struct lookup *lookup, struct error *err)
{
    struct shared_surface *shared = lookup->job->shared;
    struct scheduler *scheduler = lookup->job->jobs->scene->scheduler;
    int status = read_image(lookup, err);
    if (status <= 0)
        return status;
    if (!surfaces_freshen(shared, lookup->since_us))
        return 0;
    status = refresh_view(lookup, err);
    if (status < 0)
        return status;
    struct view *view = &lookup->searched->view;
    status = search_update(lookup->search, view, scheduler->slice.end_us, err);
    if (status == 0)
        scheduler_wake_now(scheduler);
    if (status <= 0)
        return status;
    bool is_current = search_version(lookup->search) == view->version;
    lookup->searched_seq = is_current ? shared->surface.seq : 0;
    return list_matches(lookup, err);
}

static json_t *report(struct lookup *lookup, const struct candidate *candidate)
{
    (void)lookup;
    json_t *json = report_rect(candidate->shown);
    json_object_set_new(json, "score", json_real(candidate->score));
    return json;
}

static bool seek_nearest(struct lookup *lookup)
{
    struct scheduler *scheduler = lookup->job->jobs->scene->scheduler;
    struct error err;
    if (!lookup->nearest_until_us)
        lookup->nearest_until_us = scheduler->now_us + NEAREST_MAX_US;
    if (!lookup->searched || refresh_view(lookup, &err) < 0 ||
        search_nearest(lookup->search, &lookup->searched->view, scheduler->slice.end_us,
                       &lookup->nearest, &err) != 0 ||
        scheduler->now_us >= lookup->nearest_until_us)
        return true;
    scheduler_wake_now(scheduler);
    return false;
}

/* False if there is none. */
static bool find_nearest(const struct lookup *lookup, struct candidate *out)
{
    *out = (struct candidate){.shown = lookup->nearest.place, .score = lookup->nearest.score};
    return out->score > 0;
}

static void add_nearest(struct lookup *lookup, json_t *json)
{
    struct candidate nearest;
    if (!lookup->count && lookup->reports_nearest && find_nearest(lookup, &nearest))
        json_object_set_new(json, "nearest", report(lookup, &nearest));
}

static void describe(const struct lookup *lookup, const struct candidate *candidate,
                     struct error *err)
{
    (void)lookup;
    struct rect shown = candidate->shown;
    message_append(err, "the image at %d,%d,%d,%d with a score of %g", shown.x, shown.y,
                   shown.width, shown.height, candidate->score);
}

static void describe_nearest(struct lookup *lookup, struct error *err)
{
    struct candidate nearest;
    if (!find_nearest(lookup, &nearest)) {
        message_append(err, ". Nothing in the view of %dx%d is like it", lookup->view.width,
                       lookup->view.height);
        return;
    }
    message_append(err, ". Nearest: ");
    describe(lookup, &nearest, err);
    message_append(err, ", and min_score is %g", lookup->target->min_score);
}

/* What is seen is not covered, or is in a viewed window, which the seat raises. */
static int reach(const struct lookup *lookup, const struct candidate *candidate, struct point *out,
                 struct error *err)
{
    return lookup_reach_place(lookup, NULL, candidate->place, (struct rect){0}, out, err);
}

static void release(struct lookup *lookup)
{
    release_view(lookup);
    search_close(lookup->search);
    claim_release(&lookup->claim);
    claim_release(&lookup->image_claim);
}

const struct lookup_ops image_lookup = {"such image",
                                        "matches",
                                        look,
                                        report,
                                        describe,
                                        describe_nearest,
                                        reach,
                                        add_nearest,
                                        .seek_nearest = seek_nearest,
                                        .drop_engine = drop_engine,
                                        .release = release};
