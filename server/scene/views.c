#include "server/scene/views.h"

#include <stdlib.h>
#include <string.h>

#define VIEWS_MAX 64
#define IDLE_MAX_BYTES ((size_t)128 << 20)
#define IDLE_LIFE_US (30 * US_PER_S)

static void empty(struct shared_view *view)
{
    for (int format = 0; format < FILE_FORMAT_COUNT; format++)
        picture_file_unref(&view->files[format].file);
    if (view->view.surface)
        view_release(&view->view);
    view->view = (struct view){0};
}

static void remove_at(struct scene *scene, struct shared_view **link)
{
    struct shared_view *view = *link;
    *link = view->next;
    empty(view);
    claim_release(&view->claim);
    surfaces_release(scene, view->shared);
    free(view);
}

static bool evict_one(struct scene *scene)
{
    struct shared_view **stalest = NULL;
    for (struct shared_view **link = &scene->views; *link; link = &(*link)->next) {
        if ((*link)->users == 0)
            stalest = link;
    }
    if (stalest)
        remove_at(scene, stalest);
    return stalest;
}

struct shared_view *views_find(const struct scene *scene, const struct shared_surface *shared,
                               const struct view_params *params)
{
    for (struct shared_view *view = scene->views; view; view = view->next) {
        if (view->shared == shared && view_shape_equal(&view->params.shape, &params->shape) &&
            strcmp(view->params.monitor, params->monitor) == 0)
            return view;
    }
    return NULL;
}

static void move_to_front(struct scene *scene, struct shared_view *view)
{
    struct shared_view **link = &scene->views;
    while (*link != view)
        link = &(*link)->next;
    *link = view->next;
    view->next = scene->views;
    scene->views = view;
}

int views_acquire(struct scene *scene, struct shared_surface *shared,
                  const struct view_params *params, struct shared_view **out, struct error *err)
{
    struct shared_view *view = views_find(scene, shared, params);
    if (!view) {
        int limit = (int)budget_limit(scene->budget, VIEWS_MAX);
        while (views_count(scene) >= VIEWS_MAX && evict_one(scene))
            continue;
        if (views_count(scene) >= limit)
            return error_set(err, FAULT_BUSY,
                             "%d different views are in use, which is the limit: ask for one of "
                             "those, or try again later",
                             limit);
        view = malloc(sizeof *view);
        if (!view)
            return error_no_memory(err);
        *view = (struct shared_view){.next = scene->views, .shared = shared, .params = *params};
        scene->views = view;
        shared->holders++;
    }
    views_share(view);
    *out = view;
    return 0;
}

void views_share(struct shared_view *view)
{
    view->users++;
    view->shared->watchers++;
}

void views_release(struct scene *scene, struct shared_view **view)
{
    if (!*view)
        return;
    (*view)->users--;
    (*view)->shared->watchers--;
    (*view)->used_us = scene->scheduler->now_us;
    move_to_front(scene, *view);
    *view = NULL;
}

int views_claim(struct scene *scene, struct claim *claim, int count,
                const struct view_geometry *size, struct error *err)
{
    size_t wanted = (size_t)count * (size_t)size->width * (size_t)size->height * sizeof(uint32_t);
    while (!budget_claim(scene->budget, claim, wanted)) {
        if (!evict_one(scene) && !surfaces_evict_cache(scene))
            return error_set(err, FAULT_BUSY,
                             "no room for a view of %dx%d within the %d MB that views may take: "
                             "ask for a smaller one, or try again later",
                             size->width, size->height, PICTURES_MAX_MB);
    }
    return 0;
}

int views_refresh(struct scene *scene, struct shared_view *view, struct error *err)
{
    struct shared_surface *shared = view->shared;
    if (shared->status < 0) {
        *err = shared->error;
        return shared->status;
    }
    struct rect area = pixels_bounds(&shared->surface.picture);
    struct view_geometry geometry;
    int status = display_resolve_view(&scene->display, &view->params, &area, &geometry, err);
    if (status >= 0)
        status = views_claim(scene, &view->claim, 1, &geometry, err);
    if (status < 0)
        return status;
    view->view.surface = &shared->surface;
    view->view.shape = view->params.shape;
    struct cursor cursor = scene->cursor;
    cursor.place = rect_moved(cursor.place, -shared->place.x, -shared->place.y);
    int64_t began_us = clock_now_us();
    status = view_refresh(&view->view, area, &cursor, err);
    if (status > 0)
        stats_time(scene->stats, STAGE_SCALE, began_us);
    return status < 0 ? status : 0;
}

void views_tidy(struct scene *scene)
{
    size_t idle_bytes = 0;
    int idle_count = 0;
    for (struct shared_view **link = &scene->views; *link;) {
        const struct shared_view *view = *link;
        if (view->users > 0) {
            link = &(*link)->next;
            continue;
        }
        /* A client that polls even the largest screen keeps its view. */
        bool fits = idle_count == 0 || idle_bytes + view->claim.bytes <= IDLE_MAX_BYTES;
        bool useful = view->view.version && view->shared->status != FAULT_NO_WINDOW;
        if (!fits || !useful || scheduler_is_due(scene->scheduler, view->used_us + IDLE_LIFE_US)) {
            remove_at(scene, link);
            continue;
        }
        idle_bytes += idle_count++ ? view->claim.bytes : 0;
        link = &(*link)->next;
    }
}

int views_count(const struct scene *scene)
{
    int count = 0;
    for (const struct shared_view *view = scene->views; view; view = view->next)
        count++;
    return count;
}

bool views_show_pointer(const struct scene *scene)
{
    for (const struct shared_view *view = scene->views; view; view = view->next) {
        if (view->users > 0 && view->params.shape.cursor)
            return true;
    }
    return false;
}

void views_drop_engine(struct scene *scene)
{
    for (struct shared_view *view = scene->views; view; view = view->next)
        empty(view);
}

void views_free(struct scene *scene)
{
    while (scene->views)
        remove_at(scene, &scene->views);
}
