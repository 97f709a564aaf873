#include "input/driver.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "input/performer.h"

#define LAST_WORDS_MS 500 /* for the display to take the releases */

struct driver {
    struct seat_options options;
    struct controller controller;
    struct driver_task *_Atomic task; /* submitted, and not yet taken */
    atomic_bool stopping;
    int done_fd, ended_fd;
    pthread_t thread;
};

static seat_opener *const seats[] = {
    [DISPLAY_X11] = x11_seat_open,
    [DISPLAY_WAYLAND] = wayland_seat_open,
    [DISPLAY_PORTAL] = portal_seat_open,
};

static int use_clipboard(struct seat *seat, struct driver_task *task)
{
    const struct seat_ops *ops = seat->ops;
    if (task->kind == DRIVER_READ_CLIPBOARD)
        return ops->read_selection(seat, task->selection, &task->text, &task->error);
    if (task->selection != SELECTION_COUNT)
        return ops->write_selection(seat, task->selection, &task->text, &task->error);
    int status = ops->write_selection(seat, SELECTION_CLIPBOARD, &task->text, &task->error);
    if (status < 0)
        return status;
    status = ops->offer_primary
                 ? ops->offer_primary(seat, &task->text, &task->error)
                 : ops->write_selection(seat, SELECTION_PRIMARY, &task->text, &task->error);
    return status == FAULT_UNSUPPORTED ? 0 : status; /* the display has no primary selection */
}

static int carry_out(struct driver *driver, struct driver_task *task)
{
    struct seat *seat = driver->controller.seat;
    if (driver->stopping)
        return error_set(&task->error, FAULT_CANCELLED, "the server is stopping");
    int status = seat->ops->begin(seat, &task->error);
    if (status < 0)
        return status;
    if (task->kind == DRIVER_ACT)
        return performer_run(&driver->controller, &task->batch, task->lease_ms, &task->progress,
                             &task->error);
    return use_clipboard(seat, task);
}

static void *drive(void *context)
{
    struct driver *driver = context;
    struct seat *seat = driver->controller.seat;
    for (;;) {
        eventfd_read(driver->options.wake_fd, &(eventfd_t){0});
        bool stopping = driver->stopping;
        struct driver_task *task = atomic_exchange(&driver->task, NULL);
        if (task) {
            task->status = carry_out(driver, task);
            task->done = true;
            eventfd_write(driver->done_fd, 1);
        } else if (stopping) {
            break;
        } else {
            seat->ops->idle(seat, controller_expire(&driver->controller, clock_now_us()));
        }
    }
    controller_expire(&driver->controller, INT64_MAX);
    seat->ops->close(seat);
    eventfd_write(driver->ended_fd, 1);
    return NULL;
}

static void driver_free(struct driver *driver)
{
    int fds[] = {driver->options.wake_fd, driver->options.abandon_fd, driver->ended_fd};
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
    free(driver);
}

static int start_thread(struct driver *driver, seat_opener *open_seat, struct error *err)
{
    if (driver->options.wake_fd < 0 || driver->options.abandon_fd < 0 || driver->ended_fd < 0)
        return error_set(err, FAULT_FAILED, "cannot start control: %s", strerror(errno));
    int status = open_seat(&driver->controller.seat, &driver->options, err);
    if (status < 0)
        return status;
    int code = pthread_create(&driver->thread, NULL, drive, driver);
    if (code == 0)
        return 0;
    driver->controller.seat->ops->close(driver->controller.seat);
    return error_set(err, FAULT_FAILED, "cannot start control: %s", strerror(code));
}

int driver_start(struct driver **out, const struct source *source, int done_fd, struct error *err)
{
    const struct display_address *display = source_display(source);
    if (display->kind == DISPLAY_NONE)
        return error_set(err, FAULT_UNSUPPORTED, "only a display takes input, and the source is %s",
                         source_status(source)->kind);
    struct driver *driver = calloc(1, sizeof *driver);
    if (!driver)
        return error_no_memory(err);
    driver->options = (struct seat_options){.display = display,

                                            .stopping = &driver->stopping,
                                            .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                            .abandon_fd = eventfd(0, EFD_CLOEXEC)};
    driver->controller.options = &driver->options;

    driver->done_fd = done_fd;
    driver->ended_fd = eventfd(0, EFD_CLOEXEC);
    int status = start_thread(driver, seats[display->kind], err);
    if (status < 0)
        driver_free(driver);
    else
        *out = driver;
    return status;
}

void driver_submit(struct driver *driver, struct driver_task *task)
{
    driver->task = task;
    eventfd_write(driver->options.wake_fd, 1);
}

void driver_stop(struct driver *driver)
{
    if (!driver)
        return;
    driver->stopping = true;
    eventfd_write(driver->options.wake_fd, 1);
    poll(&(struct pollfd){.fd = driver->ended_fd, .events = POLLIN}, 1, LAST_WORDS_MS);
    eventfd_write(driver->options.abandon_fd, 1);
    pthread_join(driver->thread, NULL);
    driver_free(driver);
}

void driver_task_free(struct driver_task *task)
{
    batch_free(&task->batch);
    bytes_free(&task->text);
}
