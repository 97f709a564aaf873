#include "capture/atspi/registry.h"

#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "capture/atspi/doubts.h"
#include "capture/atspi/tree_builder.h"
#include "capture/programs/processes.h"

#define LISTING_MAX_US (5 * US_PER_S)
/* For a program that answers, but never comes to an end. */
#define TASK_MAX_US (20 * US_PER_S)

static void forget_unlisted(struct registry *registry)
{
    for (struct application **link = &registry->applications, *each; (each = *link);) {
        if (each->is_listed) {
            link = &each->next;
        } else {
            *link = each->next;
            application_free(each);
        }
    }
}

static void unlist_all(struct registry *registry)
{
    for (struct application *each = registry->applications; each; each = each->next)
        each->is_listed = false;
}

static void disconnect(struct registry *registry)
{
    unlist_all(registry);
    forget_unlisted(registry);
    registry->listing = sd_bus_slot_unref(registry->listing);
    registry->bus = sd_bus_close_unref(registry->bus);
    registry->has_list = registry->wants_events = false;
}

void registry_close(struct registry *registry)
{
    if (registry->bus)
        disconnect(registry);
    bytes_free(&registry->poll_fds);
    element_tree_unref(&registry->tree);
}

static int on_list(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct registry *registry = context;
    registry->listing = sd_bus_slot_unref(registry->listing);
    registry->has_list = sd_bus_message_enter_container(reply, 'a', "(so)") > 0;
    if (!registry->has_list)
        return 1;
    unlist_all(registry);
    for (const char *name, *path; sd_bus_message_read(reply, "(so)", &name, &path) > 0;) {
        struct application **link = &registry->applications;
        while (*link && strcmp((*link)->bus_name, name) != 0)
            link = &(*link)->next;
        if (*link || (*link = application_new(registry->bus, name)))
            (*link)->is_listed = true;
    }
    forget_unlisted(registry);
    return 1;
}

static void watch(struct registry *registry, int fd, int events)
{
    bytes_append(&registry->poll_fds, &(struct pollfd){fd, (short)events}, sizeof(struct pollfd),
                 &(struct error){0});
}

/* Returns 1 if `fd` is readable, else 0 or FAULT_CANCELLED. */
static int sleep_until(struct registry *registry, int fd, int64_t until_us)
{
    registry->poll_fds.size = 0;
    watch(registry, registry->cancel_fd, POLLIN);
    watch(registry, fd, POLLIN);
    if (registry->bus)
        watch(registry, sd_bus_get_fd(registry->bus), sd_bus_get_events(registry->bus));
    for (struct application *each = registry->applications; each; each = each->next) {
        if (each->direct)
            watch(registry, sd_bus_get_fd(each->direct), sd_bus_get_events(each->direct));
    }
    struct pollfd *fds = (struct pollfd *)registry->poll_fds.data;
    size_t count = registry->poll_fds.size / sizeof *fds;
    poll(fds, count, until_us == INT64_MAX ? -1 : clock_ms_until(until_us));
    return count < 2 || fds[0].revents ? FAULT_CANCELLED : fds[1].revents != 0;
}

/* Returns when it must be called again, or 0 if all is done. */
static int64_t advance(struct registry *registry, const struct screen_report *screen)
{
    if (registry->bus && !bus_dispatch(registry->bus))
        disconnect(registry);
    int64_t due_us = registry->listing ? registry->listing_us + LISTING_MAX_US : 0;
    if (due_us < clock_now_us())
        due_us = 0;
    for (struct application *each = registry->applications; each; each = each->next) {
        int64_t its_us = application_advance(each, each->is_ours ? screen : NULL);
        if (its_us && (each->is_ours || !each->pid))
            due_us = due_us ? earlier_us(due_us, its_us) : its_us;
    }
    return due_us;
}

static int finish_task(struct registry *registry, const struct screen_report *screen,
                       struct error *err)
{
    int64_t until_us = clock_now_us() + TASK_MAX_US;
    for (int64_t due_us; (due_us = advance(registry, screen)) && clock_now_us() < until_us;) {
        if (sleep_until(registry, -1, due_us) < 0)
            return error_set(err, FAULT_CANCELLED, "the server is stopping");
    }
    return registry->bus ? 0 : error_set(err, FAULT_OFFLINE, "the accessibility bus has gone away");
}

bool registry_idle(struct registry *registry, int fd)
{
    int status = 0;
    while (status == 0) {
        advance(registry, NULL);
        status = sleep_until(registry, fd, INT64_MAX);
    }
    return status > 0;
}

int registry_sync(struct registry *registry, struct error *err)
{
    advance(registry, NULL);
    if (!registry->bus) {
        int status =
            bus_open_for_display(&registry->bus, registry->display, registry->cancel_fd, err);
        if (status < 0)
            return status;
    }
    if (!registry->listing) {
        registry->has_list = false;
        registry->listing_us = clock_now_us();
        sd_bus_call_method_async(registry->bus, &registry->listing, ATSPI "Registry",
                                 ATSPI_ROOT_PATH, ATSPI "Accessible", "GetChildren", on_list,
                                 registry, "");
    }
    for (struct application *each = registry->applications; each; each = each->next) {
        if (each->is_ours)
            application_sync(each);
    }
    return finish_task(registry, NULL, err);
}

static bool owns_window(const struct screen_report *screen, pid_t pid)
{
    for (int i = 0; i < screen->window_count; i++) {
        if (screen->windows[i].pid == pid)
            return true;
    }
    return false;
}

/* Wayland does not tell whose a window is, but the kernel tells who is connected to it. */
static void judge_by_sockets(const struct display_address *display, struct application *application)
{
    struct processes processes;
    processes_init(&processes, display);
    processes_update(&processes, clock_now_us());
    const struct process *process = processes_find(&processes, application->pid);
    application->is_ours = process && process->role >= ROLE_CLIENT;
    application->is_judged = application->is_ours || processes.complete;
    processes_release(&processes);
}

/* Several displays may share one bus. */
static void judge(const struct registry *registry, struct application *application,
                  const struct screen_report *screen)
{
    if (screen->has_places)
        application->is_ours = owns_window(screen, application->pid);
    else if (!application->is_judged)
        judge_by_sockets(registry->display, application);
}

int registry_read(struct registry *registry, const struct screen_report *screen,
                  struct element_tree **out, struct error *err)
{
    for (struct application *each = registry->applications; each; each = each->next) {
        if (each->pid)
            judge(registry, each, screen);
        if (!each->is_ours) {
            each->has_missed_damage = true;
            continue;
        }
        if (!registry->wants_events)
            doubts_register_events(registry->bus);
        registry->wants_events = true;
        application_begin_reading(each, screen);
    }
    int status = finish_task(registry, screen, err);
    if (status == 0)
        status =
            tree_rebuild(&registry->tree, registry->applications, screen, registry->has_list, err);
    /* It may be the bus of another desktop, while the display's own is still to come. */
    if (status == 0 && registry->has_list && !registry->wants_events)
        disconnect(registry);
    *out = status == 0 ? element_tree_ref(registry->tree) : NULL;
    return status;
}
