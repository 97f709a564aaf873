#include "input/seat_thread.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "input/executor.h"

#define RELEASE_TIMEOUT_MS 500           /* for the display to take the releases */
#define SHORT_LEASE_US (250 * US_PER_MS) /* one that is to end before its key repeats */

struct seat_thread {
    struct seat_options options;
    struct controller controller;
    struct clipboard clipboard;
    struct seat_task *_Atomic task; /* submitted, and not yet taken */
    atomic_bool stopping;
    int done_fd, ended_fd;
    pthread_t id;
};

static seat_opener *const seats[] = {
    [DISPLAY_X11] = x11_seat_open,
    [DISPLAY_WAYLAND] = wayland_seat_open,
    [DISPLAY_PORTAL] = portal_seat_open,
};

static int run_task(struct seat_thread *thread, struct seat_task *task)
{
    struct seat *seat = thread->controller.seat;
    if (thread->stopping)
        return error_set(&task->error, FAULT_CANCELLED, "the server is stopping");
    int status = seat->ops->begin(seat, &task->error);
    if (status < 0)
        return status;
    if (task->kind == SEAT_ACT)
        return execute_batch(&thread->controller, &task->batch, task->lease_ms, &task->progress,
                             &task->error);
    /* Another program may now keep us waiting for seconds, in which no lease would end. */
    controller_expire(&thread->controller, clock_now_us() + SHORT_LEASE_US);
    if (task->kind == SEAT_READ_CLIPBOARD)
        return clipboard_read(&thread->clipboard, seat, &task->clipboard, &task->error);
    return clipboard_write(&thread->clipboard, seat, &task->clipboard, &task->error);
}

static void *run_thread(void *context)
{
    struct seat_thread *thread = context;
    struct seat *seat = thread->controller.seat;
    for (;;) {
        eventfd_read(thread->options.wake_fd, &(eventfd_t){0});
        bool stopping = thread->stopping;
        struct seat_task *task = atomic_exchange(&thread->task, NULL);
        if (task) {
            task->status = run_task(thread, task);
            task->done = true;
            eventfd_write(thread->done_fd, 1);
        } else if (stopping) {
            break;
        } else {
            seat->ops->idle(seat, controller_expire(&thread->controller, clock_now_us()),
                            &(struct error){0});
        }
    }
    controller_expire(&thread->controller, INT64_MAX);
    seat->ops->close(seat);
    eventfd_write(thread->ended_fd, 1);
    return NULL;
}

static void seat_thread_free(struct seat_thread *thread)
{
    int fds[] = {thread->options.wake_fd, thread->options.abandon_fd, thread->ended_fd};
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
    clipboard_free(&thread->clipboard);
    free(thread);
}

static int start_thread(struct seat_thread *thread, seat_opener *open_seat, struct error *err)
{
    if (thread->options.wake_fd < 0 || thread->options.abandon_fd < 0 || thread->ended_fd < 0)
        return error_set(err, FAULT_FAILED, "cannot start control: %s", strerror(errno));
    int status = open_seat(&thread->controller.seat, &thread->options, err);
    if (status < 0)
        return status;
    int code = pthread_create(&thread->id, NULL, run_thread, thread);
    if (code == 0)
        return 0;
    thread->controller.seat->ops->close(thread->controller.seat);
    return error_set(err, FAULT_FAILED, "cannot start control: %s", strerror(code));
}

int seat_thread_start(struct seat_thread **out, const struct display_address *display,
                      struct launcher *launcher, struct clipboard_listener listener, int done_fd,
                      struct error *err)
{
    struct seat_thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return error_no_memory(err);
    thread->options = (struct seat_options){.display = display,
                                            .launcher = launcher,
                                            .clipboard = &thread->clipboard,
                                            .stopping = &thread->stopping,
                                            .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                            .abandon_fd = eventfd(0, EFD_CLOEXEC)};
    thread->controller.options = &thread->options;
    thread->clipboard.listener = listener;
    thread->done_fd = done_fd;
    thread->ended_fd = eventfd(0, EFD_CLOEXEC);
    int status = start_thread(thread, seats[display->kind], err);
    if (status < 0)
        seat_thread_free(thread);
    else
        *out = thread;
    return status;
}

void seat_thread_submit(struct seat_thread *thread, struct seat_task *task)
{
    thread->task = task;
    eventfd_write(thread->options.wake_fd, 1);
}

void seat_thread_stop(struct seat_thread *thread)
{
    if (!thread)
        return;
    thread->stopping = true;
    eventfd_write(thread->options.wake_fd, 1);
    poll(&(struct pollfd){.fd = thread->ended_fd, .events = POLLIN}, 1, RELEASE_TIMEOUT_MS);
    eventfd_write(thread->options.abandon_fd, 1);
    pthread_join(thread->id, NULL);
    seat_thread_free(thread);
}

void seat_task_free(struct seat_task *task)
{
    batch_free(&task->batch);
    bytes_free(&task->clipboard.content.data);
}
