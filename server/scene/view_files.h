/* The latest PNG and JPEG of each view. */
#pragma once

#include "server/resources/pool.h"
#include "server/scene/views.h"

struct file_request {
    enum file_format format;
    int quality;       /* of a JPEG */
    struct pool *pool; /* for all but FILE_PNG */
    bool now;          /* this very picture is wanted, even if a copy must queue for a worker */
};

/* Gives a reference to the file of a refreshed view that is in use. A worker may still be writing
 * it. Returns 1; or 0, unless it is wanted now, if the pool has no room. */
int view_file_get(struct scene *scene, struct shared_view *view, const struct file_request *request,
                  struct picture_file **out, struct error *err);

/* Whoever took a snapshot tends to press a key and take another. So a small change is coded into
 * the latest view's PNG as it happens, and the next request finds it ready. Each request for a PNG
 * allows about as much of this work as one whole picture takes. */
void png_prefetch_grant(struct shared_view *view);

void png_prefetch_run(struct scene *scene);
