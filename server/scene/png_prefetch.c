#include "server/scene/png_prefetch.h"

#include "server/scene/view_files.h"

#define GRANTED_TILE_ROWS 16
#define SMALL_CHANGE_TILE_ROWS 2

void png_prefetch_grant(struct shared_view *view)
{
    view->png_prefetch_rows = GRANTED_TILE_ROWS;
    view->png_prefetch_seq = view->shared->surface.seq;
}

static int rows_changed(const struct tile_set *changed)
{
    int rows = 0;
    for (int row = 0; row < changed->rows; row++)
        rows += tile_set_any_in_row(changed, row);
    return rows;
}

void png_prefetch_run(struct scene *scene)
{
    struct shared_view *view = scene->views;
    if (!view || view->png_prefetch_rows <= 0 ||
        view->png_prefetch_seq == view->shared->surface.seq)
        return;
    const struct surface *surface = &view->shared->surface;
    int rows = rows_changed(&surface->changed);
    if (view->png_prefetch_seq != surface->previous_seq || rows > SMALL_CHANGE_TILE_ROWS) {
        view->png_prefetch_rows = 0;
        return;
    }
    view->png_prefetch_rows -= rows;
    view->png_prefetch_seq = surface->seq;
    struct picture_file *file = NULL;
    struct error err;
    views_share(view); /* or making room could evict it */
    if (views_refresh(scene, view, &err) < 0 ||
        view_file_get(scene, view, &(struct file_request){.format = FILE_PNG}, &file, &err) < 0)
        scene_blames_engine(scene, &err); /* any other fault is the next request's to report */
    picture_file_unref(&file);
    views_release(scene, &view);
}
