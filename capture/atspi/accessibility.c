#include "capture/atspi/accessibility.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/thread.h"
#include "capture/atspi/registry.h"

enum accessibility_task {
    TASK_NONE,
    TASK_SYNC,
    TASK_READ
};

struct accessibility {
    pthread_t thread;
    int task_fd, done_fd; /* eventfds */
    struct registry registry;

    /* The thread owns the rest while there is a task. */
    _Atomic enum accessibility_task task;
    struct screen_report screen;
    int status;
    struct error error;
    struct element_tree *tree;
};

void screen_report_release(struct screen_report *report)
{
    free(report->windows);
    tile_set_free(&report->damage);
    *report = (struct screen_report){0};
}

static void *run_tasks(void *context)
{
    struct accessibility *self = context;
    /* On a shared core, each of thousands of answers would otherwise interrupt its program. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    for (eventfd_t count; registry_idle(&self->registry, self->task_fd);) {
        eventfd_read(self->task_fd, &count);
        self->status = self->task == TASK_SYNC ? registry_sync(&self->registry, &self->error)
                                               : registry_read(&self->registry, &self->screen,
                                                               &self->tree, &self->error);
        screen_report_release(&self->screen);
        self->task = TASK_NONE;
        eventfd_write(self->done_fd, 1);
    }
    return NULL;
}

static void release(struct accessibility *self)
{
    if (self->task_fd >= 0)
        close(self->task_fd);
    if (self->registry.cancel_fd >= 0)
        close(self->registry.cancel_fd);
    registry_close(&self->registry);
    screen_report_release(&self->screen);
    element_tree_unref(&self->tree);
    free(self);
}

int accessibility_start(struct accessibility **out, const struct display_address *display,
                        int done_fd, struct error *err)
{
    struct accessibility *self = calloc(1, sizeof *self);
    if (!self)
        return error_no_memory(err);
    self->done_fd = done_fd;
    self->task_fd = eventfd(0, EFD_CLOEXEC);
    self->registry = (struct registry){display, eventfd(0, EFD_CLOEXEC)};
    int status = self->task_fd < 0 || self->registry.cancel_fd < 0
                     ? error_set(err, FAULT_FAILED, "cannot read elements: %s", strerror(errno))
                     : thread_start(&self->thread, "accessibility", run_tasks, self, err);
    if (status < 0)
        release(self);
    else
        *out = self;
    return status;
}

void accessibility_stop(struct accessibility *accessibility)
{
    if (!accessibility)
        return;
    eventfd_write(accessibility->registry.cancel_fd, 1);
    pthread_join(accessibility->thread, NULL);
    release(accessibility);
}

static void begin(struct accessibility *accessibility, enum accessibility_task task)
{
    accessibility->task = task;
    eventfd_write(accessibility->task_fd, 1);
}

void accessibility_sync(struct accessibility *accessibility)
{
    begin(accessibility, TASK_SYNC);
}

void accessibility_read(struct accessibility *accessibility, struct screen_report *screen)
{
    accessibility->screen = *screen;
    *screen = (struct screen_report){0};
    begin(accessibility, TASK_READ);
}

int accessibility_result(struct accessibility *accessibility, struct element_tree **tree,
                         struct error *err)
{
    if (accessibility->task != TASK_NONE)
        return FAULT_PENDING;
    *tree = accessibility->tree;
    accessibility->tree = NULL;
    *err = accessibility->error;
    return accessibility->status;
}
