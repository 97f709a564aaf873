#include "server/run/children.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <paths.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"

#define GRACE_US US_PER_S
#define HELPER_GRACE_US (10 * US_PER_S)
#define GIVE_UP_US (15 * US_PER_S)
#define RESCAN_NS 20000000

static int check_executable(const char *path)
{
    struct stat file;
    if (stat(path, &file) < 0)
        return FAULT_NO_PROGRAM;
    return S_ISREG(file.st_mode) && access(path, X_OK) == 0 ? 0 : FAULT_NOT_EXECUTABLE;
}

static int search_path(const char *name)
{
    const char *folder = getenv("PATH");
    int status = FAULT_NO_PROGRAM;
    for (folder = folder ? folder : _PATH_DEFPATH; *name; folder++) {
        int length = (int)strcspn(folder, ":");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);
        int found = check_executable(path);
        if (found != FAULT_NO_PROGRAM)
            status = found;
        folder += length;
        if (status == 0 || !*folder)
            break;
    }
    return status;
}

int children_find_program(const char *name, struct error *err)
{
    bool is_path = strchr(name, '/');
    int status = is_path ? check_executable(name) : search_path(name);
    if (status == FAULT_NOT_EXECUTABLE)
        return error_set(err, status, "cannot run %s: it is not an executable file", name);
    if (status < 0)
        return error_set(err, status, "cannot run %s: %s", name,
                         is_path ? "there is no such file" : "it is not on the PATH");
    return 0;
}

pid_t children_fork(int death_signal, int *fd, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_set(err, FAULT_FAILED, "cannot make a socket: %s", strerror(errno));
    pid_t parent = getpid(), pid = fork();
    if (pid < 0) {
        error_describe(err, "cannot start a process: %s", strerror(errno));
        close(ends[0]);
        close(ends[1]);
        return FAULT_FAILED;
    }
    *fd = ends[pid == 0];
    close(ends[pid != 0]);
    if (pid == 0 && death_signal) {
        prctl(PR_SET_PDEATHSIG, death_signal);
        if (getppid() != parent)
            _exit(EXIT_FAILURE);
    }
    return pid;
}

void children_reset_signals(void)
{
    /* glibc refuses to touch its own two signals, which posix_spawn leaves ignored. All zeros is
     * SIG_DFL in each of the kernel's layouts. */
    static const unsigned long by_default[8];
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, by_default, NULL, NSIG / CHAR_BIT);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

void children_redirect(int log_fd)
{
    dup2(open(_PATH_DEVNULL, O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(log_fd, STDOUT_FILENO);
    dup2(log_fd, STDERR_FILENO);
}

static bool is_helper(pid_t pid)
{
    char path[32], name[sizeof HELPER_PREFIX] = "";
    snprintf(path, sizeof path, "/proc/%d/comm", pid);
    FILE *file = fopen(path, "re");
    bool helper = file && fgets(name, sizeof name, file) && strcmp(name, HELPER_PREFIX) == 0;
    if (file)
        fclose(file);
    return helper;
}

struct sweep {
    const pid_t *spared;
    size_t spared_count;
    int64_t began_us;
    struct bytes warned; /* the ids that have had SIGTERM */
};

static bool is_among(pid_t pid, const pid_t *pids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (pids[i] == pid)
            return true;
    }
    return false;
}

/* Returns false for one that is out of reach, such as another user's. */
static bool terminate(struct sweep *sweep, pid_t pid)
{
    int64_t waited_us = clock_now_us() - sweep->began_us;
    if (waited_us > HELPER_GRACE_US || (waited_us > GRACE_US && !is_helper(pid)))
        return kill(pid, SIGKILL) == 0;
    if (is_among(pid, (const pid_t *)sweep->warned.data, sweep->warned.size / sizeof pid))
        return true;
    if (kill(pid, SIGTERM) < 0)
        return false;
    kill(pid, SIGCONT);
    bytes_append(&sweep->warned, &pid, sizeof pid, &(struct error){0});
    return true;
}

enum sweep_result {
    FOUND_NONE,
    FOUND_LIVING,
    FOUND_DEAD, /* whose children are ours now */
};

/* Only a child is signalled, since its id stays its own until it is reaped. */
static enum sweep_result sweep_once(struct sweep *sweep)
{
    enum sweep_result sweep_result = FOUND_NONE;
    bool has_children = waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
    DIR *processes = has_children ? opendir("/proc") : NULL;
    if (!processes)
        return sweep_result;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        bool is_spared = is_among(pid, sweep->spared, sweep->spared_count);
        pid_t reaped = pid > 0 && !is_spared ? waitpid(pid, NULL, WNOHANG) : -1;
        if (reaped > 0)
            sweep_result = FOUND_DEAD;
        else if (reaped == 0 && terminate(sweep, pid) && sweep_result == FOUND_NONE)
            sweep_result = FOUND_LIVING;
    }
    closedir(processes);
    return sweep_result;
}

void children_end(const pid_t *spared, size_t spared_count)
{
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    struct sweep sweep = {spared, spared_count, clock_now_us()};
    enum sweep_result sweep_result;
    while ((sweep_result = sweep_once(&sweep)) && clock_now_us() < sweep.began_us + GIVE_UP_US) {
        if (sweep_result == FOUND_LIVING)
            sigtimedwait(&child_ended, NULL, &(struct timespec){.tv_nsec = RESCAN_NS});
    }
    bytes_free(&sweep.warned);
}

int children_exit_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

void children_describe_end(const char *subject, int wait_status, struct error *end)
{
    if (WIFSIGNALED(wait_status))
        error_describe(end, "%s died of signal %d (%s)", subject, WTERMSIG(wait_status),
                       strsignal(WTERMSIG(wait_status)));
    else
        error_describe(end, "%s exited with status %d", subject, WEXITSTATUS(wait_status));
}
