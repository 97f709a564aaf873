#include "server/loop/views.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define VIEWS_MAX 64
#define IDLE_MAX_BYTES ((size_t)128 << 20)
#define IDLE_LIFE_US (60 * US_PER_S)

static void empty(struct shared_view *view)
{
    for (int format = 0; format < FILE_FORMAT_COUNT; format++)
        picture_file_unref(&view->files[format]);
    if (view->view.surface)
        view_release(&view->view);
    view->view = (struct view){0};
}

static void remove_at(struct loop_state *state, struct shared_view **link)
{
    struct shared_view *view = *link;
    *link = view->next;
    empty(view);
    views_unclaim(state, &view->claimed_bytes);
    targets_let_go(state, view->target);
    free(view);
}

static bool evict_one(struct loop_state *state)
{
    struct shared_view **stalest = NULL;
    for (struct shared_view **link = &state->views; *link; link = &(*link)->next) {
        if ((*link)->users == 0)
            stalest = link;
    }
    if (stalest)
        remove_at(state, stalest);
    return stalest;
}

struct shared_view *views_find(const struct loop_state *state, const struct target *target,
                               const struct view_params *params)
{
    for (struct shared_view *view = state->views; view; view = view->next) {
        if (view->target == target && view_shape_equal(&view->params.shape, &params->shape) &&
            strcmp(view->params.monitor, params->monitor) == 0)
            return view;
    }
    return NULL;
}

static void move_to_front(struct loop_state *state, struct shared_view *view)
{
    struct shared_view **link = &state->views;
    while (*link != view)
        link = &(*link)->next;
    *link = view->next;
    view->next = state->views;
    state->views = view;
}

int views_acquire(struct loop_state *state, struct target *target, const struct view_params *params,
                  struct shared_view **out, struct error *err)
{
    struct shared_view *view = views_find(state, target, params);
    if (!view) {
        if (views_count(state) >= VIEWS_MAX && !evict_one(state))
            return error_set(err, -EBUSY,
                             "%d different views are in use, which is the limit: ask for one of "
                             "those, or try again later",
                             VIEWS_MAX);
        view = malloc(sizeof *view);
        if (!view)
            return error_no_memory(err);
        *view = (struct shared_view){.next = state->views, .target = target, .params = *params};
        state->views = view;
        target->holders++;
    }
    views_share(view);
    *out = view;
    return 0;
}

void views_share(struct shared_view *view)
{
    view->users++;
    view->target->watchers++;
}

void views_release(struct loop_state *state, struct shared_view **view)
{
    if (!*view)
        return;
    (*view)->users--;
    (*view)->target->watchers--;
    (*view)->used_us = state->now_us;
    move_to_front(state, *view);
    *view = NULL;
}

int views_claim(struct loop_state *state, size_t *claimed_bytes, int count,
                const struct view_geometry *size, struct error *err)
{
    size_t wanted = (size_t)count * (size_t)size->width * (size_t)size->height * sizeof(uint32_t);
    while (state->claimed_bytes - *claimed_bytes + wanted > (size_t)VIEWS_MAX_MB << 20) {
        if (!evict_one(state))
            return error_set(err, -EBUSY,
                             "no room for a view of %dx%d within the %d MB that views may take: "
                             "ask for a smaller one, or try again later",
                             size->width, size->height, VIEWS_MAX_MB);
    }
    state->claimed_bytes += wanted - *claimed_bytes;
    *claimed_bytes = wanted;
    return 0;
}

void views_unclaim(struct loop_state *state, size_t *claimed_bytes)
{
    state->claimed_bytes -= *claimed_bytes;
    *claimed_bytes = 0;
}

/* Finds the area that the view counts from, and claims memory for its size. */
static int prepare(struct loop_state *state, struct shared_view *view, struct rect *area,
                   struct error *err)
{
    const struct target *target = view->target;
    if (target->status < 0) {
        *err = target->error;
        return target->status;
    }
    *area = pixels_bounds(&target->surface.picture);
    if (view->params.monitor[0]) {
        struct rect monitor;
        int status = source_find_monitor(state->source, view->params.monitor, &monitor, err);
        if (status < 0)
            return status;
        *area = rect_intersect(*area, monitor);
    }
    struct view_geometry geometry;
    int status = view_shape_resolve(&view->params.shape, *area, &geometry, err);
    return status < 0 ? status : views_claim(state, &view->claimed_bytes, 1, &geometry, err);
}

int views_refresh(struct loop_state *state, struct shared_view *view, struct error *err)
{
    struct rect area;
    int status = prepare(state, view, &area, err);
    if (status < 0)
        return status;
    struct target *target = view->target;
    view->view.surface = &target->surface;
    view->view.shape = view->params.shape;
    struct cursor cursor = state->cursor;
    cursor.place = rect_moved(cursor.place, -target->place.x, -target->place.y);
    int64_t began_us = clock_now_us();
    status = view_refresh(&view->view, area, &cursor, err);
    if (status > 0)
        stats_time(state->stats, STAGE_SCALE, began_us);
    return status < 0 ? status : 0;
}

void views_tidy(struct loop_state *state)
{
    size_t idle_bytes = 0;
    int idle_count = 0;
    for (struct shared_view **link = &state->views; *link;) {
        const struct shared_view *view = *link;
        if (view->users > 0) {
            link = &(*link)->next;
            continue;
        }
        /* A client that polls even the largest screen keeps its view. */
        bool fits = idle_count == 0 || idle_bytes + view->claimed_bytes <= IDLE_MAX_BYTES;
        bool useful = view->view.version && view->target->status != -ENOENT;
        if (!fits || !useful || state_is_due(state, view->used_us + IDLE_LIFE_US)) {
            remove_at(state, link);
            continue;
        }
        idle_bytes += idle_count++ ? view->claimed_bytes : 0;
        link = &(*link)->next;
    }
}

int views_count(const struct loop_state *state)
{
    int count = 0;
    for (const struct shared_view *view = state->views; view; view = view->next)
        count++;
    return count;
}

bool views_show_pointer(const struct loop_state *state)
{
    for (const struct shared_view *view = state->views; view; view = view->next) {
        if (view->users > 0 && view->params.shape.cursor)
            return true;
    }
    return false;
}

void views_drop_engine(struct loop_state *state)
{
    for (struct shared_view *view = state->views; view; view = view->next)
        empty(view);
}

void views_free(struct loop_state *state)
{
    while (state->views)
        remove_at(state, &state->views);
}
