#include "server/scene/view_files.h"

#include <stdlib.h>

#include "codec/files/picture_files.h"

/* A worker's task. */
struct file_task {
    struct task task;
    struct picture_file *file;
    struct pixels copy;
    struct claim claim;
    bool gray;
    int quality;
    struct stats *stats;
};

static void count(struct stats *stats, const struct picture_file *file,
                  const struct pixels *picture, int64_t began_us)
{
    stats_time(stats, file->format == FILE_JPEG ? STAGE_JPEG : STAGE_PNG, began_us);
    stats_count_coded(stats, picture->width, picture->height, file->bytes.size);
}

static int write_fast_png(struct scene *scene, struct view *view, struct picture_file *file,
                          struct error *err)
{
    int64_t began_us = clock_now_us();
    int status = view_write_png(view, &file->bytes, err);
    if (status >= 0)
        count(scene->stats, file, &view->picture, began_us);
    picture_file_finish(file, status);
    return status;
}

static void file_task_end(struct file_task *task, int status)
{
    pixels_free(&task->copy);
    claim_release(&task->claim);
    picture_file_finish(task->file, status);
    picture_file_unref(&task->file);
    free(task);
}

static void write_on_worker(void *context)
{
    struct file_task *task = context;
    struct picture_file *file = task->file;
    const struct pixels *copy = &task->copy;
    int64_t began_us = clock_now_us();
    int status = file->format == FILE_JPEG
                     ? jpeg_file_write(copy, task->gray, task->quality, &file->bytes, &file->error)
                     : png_file_write_best(copy, task->gray, &file->bytes, &file->error);
    count(task->stats, file, copy, began_us);
    file_task_end(task, status);
}

static int start_worker(struct scene *scene, const struct view *view,
                        const struct file_request *request, struct picture_file *file,
                        struct error *err)
{
    struct file_task *task = malloc(sizeof *task);
    if (!task)
        return error_no_memory(err);
    bool queues = !pool_has_room(request->pool);
    *task = (struct file_task){.task = {write_on_worker, task, .is_budgeted = queues},
                               .file = picture_file_ref(file),
                               .gray = view->shape.gray,
                               .quality = request->quality,
                               .stats = scene->stats};
    int status = queues ? views_claim(scene, &task->claim, 1, &view->geometry, err) : 0;
    if (status >= 0)
        status = view_copy_to_host(view, &task->copy, err);
    if (status < 0)
        file_task_end(task, status);
    else
        pool_submit(request->pool, &task->task);
    return status;
}

static int renew(struct scene *scene, struct view *view, const struct file_request *request,
                 struct view_file *kept, struct error *err)
{
    picture_file_unref(&kept->file);
    *kept = (struct view_file){picture_file_new(request->format, &scene->budget->replies),
                               view->version, request->quality};
    if (!kept->file)
        return error_no_memory(err);
    int status = request->format == FILE_PNG ? write_fast_png(scene, view, kept->file, err)
                                             : start_worker(scene, view, request, kept->file, err);
    if (status < 0)
        picture_file_unref(&kept->file);
    return status;
}

static bool is_current(const struct view_file *kept, uint64_t version, int quality)
{
    return kept->file && kept->version == version && kept->quality == quality &&
           !(kept->file->done && kept->file->status < 0);
}

int view_file_get(struct scene *scene, struct shared_view *view, const struct file_request *request,
                  struct picture_file **out, struct error *err)
{
    struct view_file *kept = &view->files[request->format];
    if (!is_current(kept, view->view.version, request->quality)) {
        if (request->format != FILE_PNG && !request->now && !pool_has_room(request->pool))
            return 0;
        int status = renew(scene, &view->view, request, kept, err);
        if (!kept->file)
            return status;
    }
    *out = picture_file_ref(kept->file);
    return 1;
}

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
