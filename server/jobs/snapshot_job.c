#include "server/jobs/snapshot_job.h"

#include "server/scene/png_prefetch.h"
#include "server/scene/view_files.h"

int snapshot_answer(struct look *look, struct error *err)
{
    const struct snapshot_job *snapshot = (struct snapshot_job *)look;
    const struct jobs *room = look->job.room;
    if (snapshot->format == FILE_PNG)
        png_prefetch_grant(look->view);
    struct file_order order = {snapshot->format, snapshot->quality, room->pool,
                               .now = wait_is_asked(&look->wait.terms)};
    return view_file_get(room->scene, look->view, &order, &look->job.answer.file, err);
}

void snapshot_init(struct snapshot_job *snapshot, enum file_format format, int quality)
{
    snapshot->look.makes_file = true;
    snapshot->look.needs_worker = format != FILE_PNG;
    snapshot->format = format;
    snapshot->quality = format == FILE_JPEG ? quality : 0;
}

struct job *snapshot_job_new(const struct look_terms *look, enum file_format format, int quality)
{
    static const struct look_kind kind = {.answer = snapshot_answer};
    struct snapshot_job *snapshot = look_new(&kind, sizeof *snapshot, look);
    if (!snapshot)
        return NULL;
    snapshot_init(snapshot, format, quality);
    return &snapshot->look.job;
}
