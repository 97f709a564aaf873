#include "server/scene/view_files.h"

#include <stdlib.h>

#include "codec/files/picture_files.h"

/* A worker's task. */
struct writing {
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

static void writing_end(struct writing *writing, int status)
{
    pixels_free(&writing->copy);
    claim_release(&writing->claim);
    picture_file_finish(writing->file, status);
    picture_file_unref(&writing->file);
    free(writing);
}

static void write_on_worker(void *context)
{
    struct writing *writing = context;
    struct picture_file *file = writing->file;
    const struct pixels *copy = &writing->copy;
    int64_t began_us = clock_now_us();
    int status =
        file->format == FILE_JPEG
            ? jpeg_file_write(copy, writing->gray, writing->quality, &file->bytes, &file->error)
            : png_file_write_best(copy, writing->gray, &file->bytes, &file->error);
    count(writing->stats, file, copy, began_us);
    writing_end(writing, status);
}

static int start_worker(struct scene *scene, const struct view *view,
                        const struct file_request *request, struct picture_file *file,
                        struct error *err)
{
    struct writing *writing = malloc(sizeof *writing);
    if (!writing)
        return error_no_memory(err);
    bool queues = !pool_has_room(request->pool);
    *writing = (struct writing){.task = {write_on_worker, writing, .paid = queues},
                                .file = picture_file_ref(file),
                                .gray = view->shape.gray,
                                .quality = request->quality,
                                .stats = scene->stats};
    int status = queues ? views_claim(scene, &writing->claim, 1, &view->geometry, err) : 0;
    if (status >= 0)
        status = view_copy_to_host(view, &writing->copy, err);
    if (status < 0)
        writing_end(writing, status);
    else
        pool_submit(request->pool, &writing->task);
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

static bool serves(const struct view_file *kept, uint64_t version, int quality)
{
    return kept->file && kept->version == version && kept->quality == quality &&
           !(kept->file->done && kept->file->status < 0);
}

int view_file_get(struct scene *scene, struct shared_view *view, const struct file_request *request,
                  struct picture_file **out, struct error *err)
{
    struct view_file *kept = &view->files[request->format];
    if (!serves(kept, view->view.version, request->quality)) {
        if (request->format != FILE_PNG && !request->now && !pool_has_room(request->pool))
            return 0;
        int status = renew(scene, &view->view, request, kept, err);
        if (!kept->file)
            return status;
    }
    *out = picture_file_ref(kept->file);
    return 1;
}
