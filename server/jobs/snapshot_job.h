/* The view as a PNG or JPEG. */
#pragma once

#include "server/jobs/view_job.h"

struct snapshot_job {
    struct view_job view_job;
    enum file_format format;
    int quality;
};

void snapshot_init(struct snapshot_job *snapshot, enum file_format format, int quality);
int snapshot_answer(struct view_job *view_job, struct error *err);
