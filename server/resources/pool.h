/* Threads for slow work on copies (libpng, JPEG, cutting a replay), so that no stream waits for it.
 * One thread submits. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct pool;

/* It lives in whatever the work is done on. The pool does not touch it once `run` has begun. */
struct task {
    void (*run)(void *context);
    void *context;
    bool is_budgeted; /* its memory is in the budget, so it may queue */
    struct task *next;
};

/* It signals the eventfd `wake_fd` after each task. */
int pool_new(struct pool **out, int wake_fd, struct error *err);
/* Finishes the tasks that it has. NULL is fine. */
void pool_free(struct pool *pool);

bool pool_is_idle(struct pool *pool);

/* Each task holds a copy of a picture, so one that is not budgeted needs a free worker. */
bool pool_has_room(struct pool *pool);
void pool_submit(struct pool *pool, struct task *task);
