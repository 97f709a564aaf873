#include "capture/programs/activity.h"

#include <stdlib.h>

#include "base/clock.h"
#include "capture/programs/processes.h"
#include "capture/programs/procfs.h"

#define SAMPLE_US (10 * US_PER_MS)
#define UPDATE_US (50 * US_PER_MS)
#define GAP_US (100 * US_PER_MS) /* from a sample to the next wait: it is out of date */

#define WORK_US 1000 /* of processor time between two samples */
/* Longer than ACTIVITY_IDLE_US, since several programs may take turns at an animation's frames. */
#define BREAK_US (100 * US_PER_MS)
#define RESTLESS_US (250 * US_PER_MS) /* with no break; and as long a break ends it */

#define LOADING_PAUSE_US US_PER_S /* in a program's growth */

#define LAUNCH_US US_PER_S /* from a cause to the start of a process */

struct activity {
    struct processes processes;
    int64_t watched_since_us, sampled_us, updated_us, closely_us;
};

struct activity *activity_new(const struct display_address *display)
{
    struct activity *activity = calloc(1, sizeof *activity);
    if (activity)
        processes_init(&activity->processes, display);
    return activity;
}

void activity_free(struct activity *activity)
{
    if (activity)
        processes_release(&activity->processes);
    free(activity);
}

/* A script's commands may each start and end between two samples. */
static bool has_reaped_child(struct process *process)
{
    struct process_stat stat;
    if (!procfs_stat(process->pid, &stat) || stat.children_faults == process->usage.children_faults)
        return false;
    process->usage.children_faults = stat.children_faults;
    return true;
}

/* Processor time misses a thread that waits for its turn, as on a busy machine. States miss the
 * work between two samples, and are costly to read. */
static bool is_working(const struct activity *activity, struct process *process, int64_t now_us)
{
    struct usage *usage = &process->usage;
    int64_t cpu_us = procfs_cpu_us(process->pid), used_us = cpu_us - usage->cpu_us;
    bool is_new = usage->sampled_us != activity->sampled_us;
    usage->cpu_us = cpu_us;
    usage->sampled_us = now_us;
    usage->may_be_runnable |= used_us > 0 || now_us == activity->closely_us;
    bool has_reaped = used_us > 0 && has_reaped_child(process);
    if (now_us > activity->watched_since_us && (is_new || has_reaped || used_us >= WORK_US))
        return true;
    usage->may_be_runnable = usage->may_be_runnable && procfs_is_runnable(process->pid);
    return usage->may_be_runnable;
}

/* Only what was started with the program counts, and not a compiler in a new terminal. */
static bool is_loading(struct process *process, int64_t now_us)
{
    int64_t start_us = process->leader->born_us;
    struct process_stat stat;
    if (now_us > start_us + LOADING_US || process->born_us > start_us + STARTING_US ||
        !procfs_stat(process->pid, &stat) ||
        stat.resident_pages < process->usage.resident_pages + LOADING_PAGES)
        return false;
    bool was_known = process->usage.resident_pages > 0;
    process->usage.resident_pages = stat.resident_pages;
    return was_known;
}

static void note_work(const struct activity *activity, struct process *process, int64_t now_us)
{
    struct usage *program = &process->leader->usage;
    if (activity->sampled_us >= program->worked_us + BREAK_US || !program->worked_us)
        program->busy_since_us = now_us;
    program->worked_us = now_us;
    if (is_loading(process, now_us))
        program->loaded_us = now_us;
}

static void sample(struct activity *activity, int64_t now_us)
{
    struct processes *processes = &activity->processes;
    if (now_us >= activity->updated_us + UPDATE_US || now_us == activity->closely_us) {
        processes_update(processes, now_us);
        activity->updated_us = now_us;
    }
    for (size_t i = 0; i < processes->count; i++) {
        if (processes->list[i].leader && is_working(activity, &processes->list[i], now_us))
            note_work(activity, &processes->list[i], now_us);
    }
    for (size_t i = 0;
         i < processes->count && now_us >= activity->watched_since_us + ACTIVITY_IDLE_US; i++) {
        struct usage *usage = &processes->list[i].usage;
        usage->restless &= now_us < usage->worked_us + RESTLESS_US;
    }
    activity->sampled_us = now_us;
}

int64_t activity_sample(struct activity *activity, int64_t since_us, int64_t now_us)
{
    if (!*activity->processes.socket_name)
        return INT64_MAX;
    if (since_us > activity->sampled_us + GAP_US)
        activity->watched_since_us = now_us;
    if (now_us >= activity->sampled_us + SAMPLE_US)
        sample(activity, now_us);
    return activity->sampled_us + SAMPLE_US;
}

void activity_sample_closely(struct activity *activity, int64_t now_us)
{
    if (now_us == activity->closely_us)
        return;
    activity->closely_us = now_us;
    sample(activity, now_us);
}

static bool leads(const struct process *process)
{
    return process->leader == process;
}

bool activity_find_restless(struct activity *activity, int64_t since_us)
{
    const struct processes *processes = &activity->processes;
    int64_t now_us = activity->sampled_us;
    bool known = true;
    for (size_t i = 0; i < processes->count; i++) {
        struct usage *usage = &processes->list[i].usage;
        if (!leads(&processes->list[i]))
            continue;
        known &= now_us >= activity->watched_since_us + ACTIVITY_IDLE_US;
        if (now_us >= usage->worked_us + BREAK_US)
            continue;
        usage->restless |= now_us >= later_us(usage->busy_since_us, since_us) + RESTLESS_US;
        /* One that has rested since is only at some small job, such as drawing a caret. */
        known &= usage->restless ||
                 usage->busy_since_us >
                     later_us(since_us, activity->watched_since_us) + ACTIVITY_IDLE_US;
    }
    return known;
}

static bool is_restless(const struct activity *activity, const struct usage *program,
                        struct activity_query query)
{
    if (activity->sampled_us < program->loaded_us + LOADING_PAUSE_US)
        return false;
    return program->restless ||
           (query.is_out_of_patience &&
            program->busy_since_us <=
                later_us(query.began_us, activity->watched_since_us) + GAP_US &&
            activity->sampled_us < program->worked_us + BREAK_US);
}

/* Until when a process that starts by itself may be due to the action. A program that is loading
 * has the session bus start services for it. */
static int64_t launches_end_us(const struct processes *processes, int64_t began_us)
{
    for (size_t i = 0; i < processes->count; i++) {
        if (processes->list[i].role == ROLE_CLIENT)
            began_us = later_us(began_us, processes->list[i].usage.loaded_us);
    }
    return began_us + LAUNCH_US;
}

/* As the compilers of a build that has the display in its environment are. */
static bool is_unrelated(const struct processes *processes, const struct process *process,
                         int64_t end_us)
{
    const struct process *parent = processes_find(processes, process->parent);
    return process->role == ROLE_STARTING && process->born_us > end_us &&
           !(parent && parent->leader);
}

struct activity_report activity_report(const struct activity *activity, struct activity_query query)
{
    const struct processes *processes = &activity->processes;
    struct activity_report report = {activity->watched_since_us, .complete = processes->complete};
    int64_t end_us = launches_end_us(processes, query.began_us);
    for (size_t i = 0; i < processes->count; i++) {
        const struct process *process = &processes->list[i];
        if (!leads(process) || is_unrelated(processes, process, end_us))
            continue;
        if (!is_restless(activity, &process->usage, query))
            report.worked_us = later_us(report.worked_us, process->usage.worked_us);
        else if (process->role == ROLE_CLIENT)
            report.complete = false;
    }
    return report;
}
