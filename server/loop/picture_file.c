#include "server/loop/picture_file.h"

#include <stdlib.h>

#include "codec/files/picture_files.h"
#include "server/loop/outgoing.h"
#include "server/loop/views.h"

static struct picture_file *ref(struct picture_file *file)
{
    file->references++;
    return file;
}

void picture_file_unref(struct picture_file **file)
{
    if (*file && --(*file)->references == 0) {
        outgoing_remove((*file)->bytes.size);
        bytes_free(&(*file)->bytes);
        free(*file);
    }
    *file = NULL;
}

int picture_file_of_bytes(struct bytes *bytes, struct picture_file **out, struct error *err)
{
    *out = malloc(sizeof **out);
    if (!*out) {
        bytes_free(bytes);
        return error_no_memory(err);
    }
    **out = (struct picture_file){.references = 1, .done = true, .bytes = *bytes};
    outgoing_add(bytes->size);
    return 0;
}

static int write_fast_png(struct loop_state *state, struct view *view, struct picture_file **out,
                          struct error *err)
{
    int64_t began_us = clock_now_us();
    struct bytes png = {0};
    int status = view_write_png(view, &png, err);
    if (status < 0) {
        bytes_free(&png);
        return status;
    }
    stats_time(state->stats, STAGE_PNG, began_us);
    stats_count_coded(state->stats, view->picture.width, view->picture.height, png.size);
    status = picture_file_of_bytes(&png, out, err);
    if (*out)
        (*out)->version = view->version;
    return status;
}

static void write_on_worker(void *context)
{
    struct picture_file *file = context;
    int64_t began_us = clock_now_us();
    if (file->format == FILE_JPEG)
        file->status =
            jpeg_file_write(&file->copy, file->gray, file->quality, &file->bytes, &file->error);
    else
        file->status = png_file_write_best(&file->copy, file->gray, &file->bytes, &file->error);
    stats_time(file->stats, file->format == FILE_JPEG ? STAGE_JPEG : STAGE_PNG, began_us);
    stats_count_coded(file->stats, file->copy.width, file->copy.height, file->bytes.size);
    outgoing_add(file->bytes.size);
    pixels_free(&file->copy);
    file->done = true;
    picture_file_unref(&file);
}

static int start_worker(struct loop_state *state, struct pool *pool, const struct view *view,
                        enum file_format format, int quality, struct picture_file **out,
                        struct error *err)
{
    struct picture_file *file = malloc(sizeof *file);
    if (!file)
        return error_no_memory(err);
    *file = (struct picture_file){.references = 1,
                                  .format = format,
                                  .quality = quality,
                                  .version = view->version,
                                  .gray = view->shape.gray,
                                  .stats = state->stats};
    int status = view_copy_to_host(view, &file->copy, err);
    if (status < 0) {
        free(file);
        return status;
    }
    *out = ref(file);
    pool_submit(pool, write_on_worker, file);
    return 0;
}

static bool serves(const struct picture_file *file, uint64_t version, int quality)
{
    return file && file->version == version && file->quality == quality &&
           !(file->done && file->status < 0);
}

int picture_file_of_view(struct loop_state *state, struct pool *pool, struct shared_view *view,
                         enum file_format format, int quality, struct picture_file **out,
                         struct error *err)
{
    struct picture_file **cached = &view->files[format];
    quality = format == FILE_JPEG ? quality : 0;
    if (!serves(*cached, view->view.version, quality)) {
        if (format != FILE_PNG && !pool_has_room(pool))
            return 0;
        picture_file_unref(cached);
        int status = format == FILE_PNG
                         ? write_fast_png(state, &view->view, cached, err)
                         : start_worker(state, pool, &view->view, format, quality, cached, err);
        if (!*cached)
            return status;
    }
    *out = ref(*cached);
    return 1;
}
