#include "capture/programs/threads.h"

#include "base/portable.h"

#define TURN_US (20 * US_PER_MS) /* of processor time */
/* An event may pass through a thread several times, but an animation does so without end. */
#define TURNS_MAX 3
/* Of processor time too, since a starved program takes any time to start. */
#define LOADING_PAUSE_US (200 * US_PER_MS)
#define LOADING_END_US (3 * US_PER_S)

struct thread {
    pid_t pid, id, program;
    bool is_selected;
    bool has_slept;                     /* as far as we have seen */
    int64_t resident_pages;             /* of its process, when it was last found to have grown */
    int64_t sleeps;                     /* at the start of its last turn */
    int64_t woken_us, loading_until_us; /* of its processor time */

    /* Of the present wait. */
    int turns;
    bool is_in_turn;
    int64_t cpu_us; /* when that turn began */
};

void thread_watch_release(struct thread_watch *watch)
{
    processes_release(&watch->processes);
    bytes_free(&watch->threads);
    *watch = (struct thread_watch){0};
}

static struct thread *thread_at(const struct thread_watch *watch, size_t index)
{
    return index < watch->threads.size / sizeof(struct thread)
               ? (struct thread *)watch->threads.data + index
               : NULL;
}

/* Input does not pass through a terminal's jobs, or what a program runs at a low priority. */
static bool is_background(const struct process_stat *stat, const struct process_stat *program)
{
    return (stat->terminal && stat->terminal != program->terminal) ||
           stat->nice > max_int(program->nice, 0);
}

static void add_threads(struct thread_watch *watch, const struct process *process)
{
    struct process_stat program, stat;
    struct bytes ids = {0};
    if (procfs_stat(process->leader->pid, &program))
        procfs_threads(process->pid, &ids);
    for (size_t i = 0; i < ids.size / sizeof(pid_t); i++) {
        struct thread thread = {process->pid, ((const pid_t *)ids.data)[i], process->leader->pid};
        if (!procfs_thread_stat(thread.pid, thread.id, &stat) || is_background(&stat, &program))
            continue;
        thread.has_slept = !stat.is_runnable;
        thread.resident_pages = stat.resident_pages;
        bytes_append(&watch->threads, &thread, sizeof thread, &(struct error){0});
    }
    bytes_free(&ids);
}

void thread_watch_find_programs(struct thread_watch *watch, const struct display_address *display)
{
    struct processes *processes = &watch->processes;
    if (!*processes->socket_name)
        processes_init(processes, display);
    processes_update(processes, clock_now_us());
    watch->threads.size = 0;
    watch->has_selection = false;
    watch->longest_work_us = 0;
    for (size_t i = 0; i < processes->count; i++) {
        const struct process *process = &processes->list[i];
        /* A compositor may answer in one thread while an event still waits in another. */
        bool is_compositor = processes->wayland && process->role == ROLE_SERVER;
        if (is_compositor || (process->leader && process->leader->role == ROLE_CLIENT))
            add_threads(watch, process);
    }
}

void thread_watch_select(struct thread_watch *watch, pid_t pid)
{
    const struct process *process = processes_find(&watch->processes, pid);
    if (!process || process->role != ROLE_CLIENT)
        return;
    watch->has_selection = true;
    struct thread *thread;
    for (size_t i = 0; (thread = thread_at(watch, i)); i++)
        thread->is_selected |= thread->program == pid;
}

void thread_watch_begin(struct thread_watch *watch, int64_t work_us)
{
    watch->work_us = work_us;
    struct thread *thread;
    for (size_t i = 0; (thread = thread_at(watch, i)); i++) {
        thread->turns = watch->has_selection && !thread->is_selected ? TURNS_MAX : 0;
        thread->is_in_turn = false;
    }
}

static void begin_turn(struct thread *thread, int64_t cpu_us)
{
    int64_t sleeps = procfs_sleeps(thread->pid, thread->id);
    if (sleeps != thread->sleeps)
        thread->woken_us = cpu_us;
    thread->sleeps = sleeps;
    thread->cpu_us = cpu_us;
    thread->is_in_turn = true;
}

/* Whether a thread that has used up its turn is at work that will end. */
static bool is_behind(struct thread_watch *watch, struct thread *thread,
                      const struct process_stat *stat)
{
    if (procfs_sleeps(thread->pid, thread->id) != thread->sleeps)
        return false;
    if (thread->has_slept)
        watch->longest_work_us = later_us(watch->longest_work_us, stat->cpu_us - thread->woken_us);
    if (stat->cpu_us - thread->cpu_us - TURN_US >= watch->work_us)
        return false;
    if (thread->has_slept)
        return true;
    if (stat->resident_pages >= thread->resident_pages + LOADING_PAGES) {
        thread->resident_pages = stat->resident_pages;
        thread->loading_until_us = earlier_us(stat->cpu_us + LOADING_PAUSE_US, LOADING_END_US);
    }
    return stat->cpu_us < thread->loading_until_us;
}

static bool is_busy(struct thread_watch *watch, struct thread *thread)
{
    struct process_stat stat;
    if (thread->turns == TURNS_MAX || !procfs_thread_stat(thread->pid, thread->id, &stat))
        return false;
    if (!stat.is_runnable) {
        thread->has_slept = true;
        thread->turns += thread->is_in_turn;
        thread->is_in_turn = false;
    } else if (!thread->is_in_turn) {
        begin_turn(thread, stat.cpu_us);
    } else if (stat.cpu_us >= thread->cpu_us + TURN_US && !is_behind(watch, thread, &stat)) {
        thread->turns = TURNS_MAX;
    }
    return thread->is_in_turn && thread->turns < TURNS_MAX;
}

bool thread_watch_is_busy(struct thread_watch *watch)
{
    /* A browser has hundreds, so the others are read only once that one is done. */
    struct thread *thread = thread_at(watch, watch->awaited);
    if (thread && thread->is_in_turn && is_busy(watch, thread))
        return true;
    bool any = false;
    for (size_t i = 0; (thread = thread_at(watch, i)); i++) {
        if (is_busy(watch, thread)) {
            watch->awaited = i;
            any = true;
        }
    }
    return any;
}
