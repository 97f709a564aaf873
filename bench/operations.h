/* The engine's operations on whole pictures, as contenders. */
#pragma once

#include "bench/corpus.h"
#include "codec/engine.h"

enum operation {
    SUBTRACT,
    GRAY,
    HISTOGRAM,
    SEGMENT,
    FROM_YUV,
    OPERATION_COUNT
};

extern const char *const operation_names[OPERATION_COUNT];

struct workbench {
    struct engine *engine;
    const struct album *album; /* for YUV, each picture's bytes serve as 4:2:0 planes */
    struct pixels *pictures;   /* the album on the engine */
    struct pixels result;
    struct histogram histogram;
    enum operation operation;
    bool transfers; /* from and to host memory, as part of the work */
    struct pixels result_host;
};

void workbench_open(struct workbench *bench, struct engine *engine, const struct album *album);
void workbench_close(struct workbench *bench);

/* A contender. On a GPU it may return before the work is done, unless it transfers. */
void workbench_run(void *context, int item);

/* Both must give the same for their present operation. */
void insist_workbenches_agree(struct workbench *a, struct workbench *b);
