#include "server/loop/head_start.h"

#include "server/loop/views.h"

#define GRANTED_TILE_ROWS 16
#define SMALL_CHANGE_TILE_ROWS 2

void head_start_grant(struct shared_view *view)
{
    view->head_start_rows = GRANTED_TILE_ROWS;
    view->head_start_seq = view->target->surface.seq;
}

static int rows_changed(const struct tile_set *changed)
{
    int rows = 0;
    for (int row = 0; row < changed->rows; row++)
        rows += tile_set_any_in_row(changed, row);
    return rows;
}

void head_start_run(struct loop_state *state)
{
    struct shared_view *view = state->views;
    if (!view || view->head_start_rows <= 0 || view->head_start_seq == view->target->surface.seq)
        return;
    const struct surface *surface = &view->target->surface;
    int rows = rows_changed(&surface->changed);
    if (view->head_start_seq != surface->previous_seq || rows > SMALL_CHANGE_TILE_ROWS) {
        view->head_start_rows = 0;
        return;
    }
    view->head_start_rows -= rows;
    view->head_start_seq = surface->seq;
    struct picture_file *file = NULL;
    struct error err;
    views_share(view); /* or making room could evict it */
    if (views_refresh(state, view, &err) < 0 ||
        picture_file_of_view(state, state->job_pool, view, FILE_PNG, 0, &file, &err) < 0)
        state_blames_engine(state, &err); /* any other fault is the next request's to report */
    picture_file_unref(&file);
    views_release(state, &view);
}
