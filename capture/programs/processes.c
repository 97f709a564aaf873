#include "capture/programs/processes.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/programs/procfs.h"

#define ANCESTORS_MAX 64

void processes_init(struct processes *processes, const struct display_address *display)
{
    *processes = (struct processes){.wayland = display->kind != DISPLAY_X11};
    if (!procfs_is_ours())
        return;
    if (processes->wayland)
        wayland_socket_path(display->name, getenv("XDG_RUNTIME_DIR"), processes->socket_name);
    else
        x11_socket_path(display->name, processes->socket_name);
}

void processes_release(struct processes *processes)
{
    free(processes->list);
    bytes_free(&processes->holders);
}

static int by_pid(const void *a, const void *b)
{
    return ((const struct process *)a)->pid - ((const struct process *)b)->pid;
}

struct process *processes_find(const struct processes *processes, pid_t pid)
{
    return processes->count ? bsearch(&(struct process){.pid = pid}, processes->list,
                                      processes->count, sizeof(struct process), by_pid)
                            : NULL;
}

static bool names_display(const struct processes *processes, pid_t pid)
{
    char display[SOCKET_NAME_BYTES], folder[SOCKET_NAME_BYTES], name[SOCKET_NAME_BYTES];
    procfs_getenv(pid, processes->wayland ? "WAYLAND_DISPLAY" : "DISPLAY", display, sizeof display);
    if (processes->wayland) {
        procfs_getenv(pid, "XDG_RUNTIME_DIR", folder, sizeof folder);
        wayland_socket_path(display, folder, name);
    } else {
        x11_socket_path(display, name);
    }
    return strcmp(name, processes->socket_name) == 0;
}

/* Returns false if it has ended. */
static bool describe(const struct processes *processes, struct process *process, int64_t now_us)
{
    const struct process *known = processes_find(processes, process->pid);
    if (known && known->identity == process->identity) {
        *process = *known;
    } else {
        struct process_stat stat;
        if (!procfs_stat(process->pid, &stat))
            return false;
        process->parent = stat.parent;
        process->born_us = now_us - stat.age_us;
    }
    /* Its environment is another once it has called exec. */
    if (!process->names_display && now_us < process->born_us + STARTING_US)
        process->names_display = names_display(processes, process->pid);
    bool starts = process->names_display && now_us < process->born_us + LOADING_US;
    process->role = starts ? ROLE_STARTING : ROLE_NONE;
    return true;
}

/* /proc lists them in the order of their numbers. */
static bool list_all(struct processes *processes, int64_t now_us)
{
    DIR *folder = opendir("/proc");
    if (!folder)
        return false;
    struct bytes list = {0};
    int status = 0;
    for (const struct dirent *entry; status == 0 && (entry = readdir(folder));) {
        struct process process = {.pid = atoi(entry->d_name), .identity = entry->d_ino};
        if (process.pid > 0 && describe(processes, &process, now_us))
            status = bytes_append(&list, &process, sizeof process, &(struct error){0});
    }
    closedir(folder);
    free(processes->list);
    processes->list = (struct process *)list.data;
    processes->count = list.size / sizeof(struct process);
    return status == 0;
}

/* The nearest connected ancestor. Failing that, a process that is starting leads itself, unless an
 * ancestor was started along with it, as a script that wraps it is. */
static struct process *leader_of(const struct processes *processes, struct process *process,
                                 pid_t self)
{
    struct process *starter = NULL, *ancestor = process;
    for (int i = 0; ancestor && ancestor->pid != self && i < ANCESTORS_MAX; i++) {
        if (ancestor->role >= ROLE_CLIENT)
            return ancestor;
        if (ancestor->role == ROLE_STARTING &&
            (!starter || process->born_us < ancestor->born_us + STARTING_US))
            starter = ancestor;
        ancestor = processes_find(processes, ancestor->parent);
    }
    return ancestor ? NULL : starter;
}

void processes_update(struct processes *processes, int64_t now_us)
{
    if (!*processes->socket_name)
        return;
    processes->complete = list_all(processes, now_us);
    processes->complete &= connections_assign_roles(processes);
    pid_t self = getpid();
    for (size_t i = 0; i < processes->count; i++)
        processes->list[i].leader = leader_of(processes, &processes->list[i], self);
}
