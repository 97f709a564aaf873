#include "input/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/text.h"
#include "input/program_environment.h"

#define KEPT_OUTPUT_BYTES (1 << 20)

/* Its output goes to a file with no name. A pipe would need a reader, and would kill the program
 * once the server had stopped. */
struct child {
    struct child *next;
    struct launched_program program;
    int output_fd; /* while it runs */
    off_t dropped_bytes;
    bool is_reported, is_killed;
};

struct launcher {
    struct program_environment environment;
    pthread_mutex_t lock;
    struct child *first; /* the oldest */
};

int launcher_new(struct launcher **out, const struct display_address *display, struct error *err)
{
    struct launcher *launcher = *out = malloc(sizeof *launcher);
    if (!launcher)
        return error_no_memory(err);
    *launcher = (struct launcher){.lock = PTHREAD_MUTEX_INITIALIZER};
    return program_environment_make(&launcher->environment, display, err);
}

void launcher_free(struct launcher *launcher)
{
    if (!launcher)
        return;
    for (struct child *child = launcher->first, *next; child; child = next) {
        next = child->next;
        if (child->program.is_running)
            close(child->output_fd);
        free(child);
    }
    program_environment_free(&launcher->environment);
    free(launcher);
}

static void read_output(struct child *child)
{
    char tail[PROGRAM_OUTPUT_BYTES];
    struct stat file = {0};
    fstat(child->output_fd, &file);
    off_t start = file.st_size > PROGRAM_OUTPUT_BYTES ? file.st_size - PROGRAM_OUTPUT_BYTES : 0;
    ssize_t size = pread(child->output_fd, tail, sizeof tail, start);
    for (ssize_t i = 0; i < size; i++) {
        if (!tail[i])
            tail[i] = ' ';
    }
    text_from_utf8(child->program.output, sizeof child->program.output, tail,
                   size > 0 ? (size_t)size : 0);
}

static void drop_old_output(struct child *child)
{
    struct stat file;
    if (fstat(child->output_fd, &file) < 0 ||
        file.st_size - child->dropped_bytes < (off_t)2 * KEPT_OUTPUT_BYTES)
        return;
    child->dropped_bytes = file.st_size - KEPT_OUTPUT_BYTES;
    fallocate(child->output_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              child->dropped_bytes);
}

/* The group's id stays its own only until the group is empty, so that is looked for each time.
 * After SIGKILL, what is left of it are zombies that some other process has to reap. */
static void update(struct child *child)
{
    struct launched_program *program = &child->program;
    if (!program->is_running)
        return;
    int wait_status = 0; /* it stays so if whoever holds the server has reaped the child */
    if (!program->has_exited && waitpid(program->pid, &wait_status, WNOHANG) != 0) {
        program->has_exited = true;
        program->signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
        program->status = program->signal ? 128 + program->signal : WEXITSTATUS(wait_status);
        read_output(child);
    }
    drop_old_output(child);
    if (program->has_exited && (child->is_killed || kill(-program->pid, 0) < 0)) {
        read_output(child);
        close(child->output_fd);
        program->is_running = false;
    }
}

/* Forgets the oldest of those that have ended. Returns how many run. */
static int update_all(struct launcher *launcher)
{
    int running = 0, ended = 0;
    for (struct child *child = launcher->first; child; child = child->next) {
        update(child);
        ++*(child->program.is_running ? &running : &ended);
    }
    for (struct child **link = &launcher->first; *link && ended > PROGRAMS_MAX;) {
        struct child *child = *link;
        if (child->program.is_running) {
            link = &child->next;
            continue;
        }
        *link = child->next;
        free(child);
        ended--;
    }
    return running;
}

static int count_running(struct launcher *launcher)
{
    pthread_mutex_lock(&launcher->lock);
    int running = update_all(launcher);
    pthread_mutex_unlock(&launcher->lock);
    return running;
}

/* Returns 0 or an errno value. The server's threads block signals, and its holder ignores some. */
static int spawn(struct child *child, char *const *command, char *const *variables)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    bool is_prepared =
        !posix_spawn_file_actions_adddup2(&files, child->output_fd, STDOUT_FILENO) &&
        !posix_spawn_file_actions_adddup2(&files, child->output_fd, STDERR_FILENO) &&
        !posix_spawn_file_actions_addopen(&files, STDIN_FILENO, _PATH_DEVNULL, O_RDONLY, 0) &&
        !posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    int failure = is_prepared ? posix_spawnp(&child->program.pid, command[0], &files, &attributes,
                                             command, variables)
                              : ENOMEM;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static int refuse(const char *name, int failure, struct error *err)
{
    bool is_temporary = failure == EAGAIN || failure == ENOMEM;
    bool is_missing = failure == ENOENT && !strchr(name, '/');
    return error_set(err, is_temporary ? FAULT_BUSY : FAULT_INVALID, "cannot run %s: %s%s", name,
                     is_missing ? "it is not on the server's PATH" : strerror(failure),
                     is_missing && strchr(name, ' ') ? "; give each argument as its own string"
                                                     : "");
}

static int start_child(struct launcher *launcher, struct child *child, char *const *command,
                       struct error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tilecast-output-XXXXXX",
             launcher->environment.temporary_folder);
    child->output_fd = mkostemp(path, O_APPEND | O_CLOEXEC);
    if (child->output_fd < 0)
        return error_set(err, FAULT_FAILED, "cannot make a file in %s for the program's output: %s",
                         launcher->environment.temporary_folder, strerror(errno));
    unlink(path);
    text_from_utf8(child->program.name, sizeof child->program.name, command[0], strlen(command[0]));
    int failure = spawn(child, command, (char **)launcher->environment.variables.data);
    if (failure)
        close(child->output_fd);
    child->program.is_running = !failure;
    return failure ? refuse(child->program.name, failure, err) : 0;
}

int launcher_start(struct launcher *launcher, char *const *command, pid_t *out, struct error *err)
{
    if (count_running(launcher) >= PROGRAMS_MAX)
        return error_set(err, FAULT_BUSY, "%d launched programs are running: end one first",
                         PROGRAMS_MAX);
    struct child *child = calloc(1, sizeof *child);
    int status = child ? start_child(launcher, child, command, err) : error_no_memory(err);
    if (status < 0 || !child) {
        free(child);
        return status;
    }
    *out = child->program.pid;
    pthread_mutex_lock(&launcher->lock);
    struct child **end = &launcher->first;
    while (*end)
        end = &(*end)->next;
    *end = child;
    pthread_mutex_unlock(&launcher->lock);
    return 0;
}

int launcher_signal(struct launcher *launcher, pid_t pid, int number, struct error *err)
{
    pthread_mutex_lock(&launcher->lock);
    update_all(launcher);
    struct child *latest = NULL;
    for (struct child *child = launcher->first; child; child = child->next)
        latest = child->program.pid == pid ? child : latest;
    bool is_running = latest && latest->program.is_running;
    if (is_running) {
        kill(-pid, number);
        latest->program.was_terminated |= !latest->program.has_exited;
        latest->is_reported |= latest->program.was_terminated;
        latest->is_killed |= number == SIGKILL;
    }
    pthread_mutex_unlock(&launcher->lock);
    return latest ? is_running
                  : error_set(err, FAULT_INVALID, "this server has launched no program %d", pid);
}

bool launcher_next_exit(struct launcher *launcher, struct launched_program *out)
{
    pthread_mutex_lock(&launcher->lock);
    update_all(launcher);
    struct child *child = launcher->first;
    while (child && (!child->program.has_exited || child->is_reported))
        child = child->next;
    if (child) {
        child->is_reported = true;
        *out = child->program;
    }
    pthread_mutex_unlock(&launcher->lock);
    return child;
}

bool launcher_is_busy(struct launcher *launcher)
{
    bool is_busy = false;
    pthread_mutex_lock(&launcher->lock);
    for (const struct child *child = launcher->first; child; child = child->next)
        is_busy |= child->program.is_running || !child->is_reported;
    pthread_mutex_unlock(&launcher->lock);
    return is_busy;
}

int launcher_list(struct launcher *launcher, struct bytes *programs, struct error *err)
{
    int status = 0;
    pthread_mutex_lock(&launcher->lock);
    update_all(launcher);
    for (struct child *child = launcher->first; child && status == 0; child = child->next) {
        if (child->program.is_running)
            read_output(child);
        status = bytes_append(programs, &child->program, sizeof child->program, err);
    }
    pthread_mutex_unlock(&launcher->lock);
    return status;
}
