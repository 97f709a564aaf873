/* The view as a PNG or JPEG. */
#pragma once

#include "server/jobs/look.h"

struct snapshot_job {
    struct look look;
    enum file_format format;
    int quality;
};

void snapshot_init(struct snapshot_job *snapshot, enum file_format format, int quality);
int snapshot_answer(struct look *look, struct error *err);
