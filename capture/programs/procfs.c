#include "capture/programs/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"

#define PATH_BYTES 64
#define STAT_BYTES 512

bool procfs_is_ours(void)
{
    char name[16] = "";
    return readlink("/proc/self", name, sizeof name - 1) > 0 && atoi(name) == getpid();
}

/* The fields of a stat file from the third on, or NULL. The second, the name, may hold any text. */
static const char *read_stat(pid_t pid, pid_t thread, char text[STAT_BYTES])
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, thread ? "/proc/%d/task/%d/stat" : "/proc/%d/stat", pid, thread);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    ssize_t size = read(fd, text, STAT_BYTES - 1);
    close(fd);
    text[size < 0 ? 0 : size] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[1] ? name_end + 2 : NULL;
}

static int64_t us_of(struct timespec time)
{
    return time.tv_sec * US_PER_S + time.tv_nsec / 1000;
}

bool procfs_thread_stat(pid_t pid, pid_t thread, struct process_stat *out)
{
    char text[STAT_BYTES], state;
    const char *fields = read_stat(pid, thread, text);
    int64_t user_ticks, system_ticks, start_ticks, ticks_a_second = sysconf(_SC_CLK_TCK);
    /* Fields 3, 4, 7, 11, 14, 15, 19, 22 and 24 of proc(5). */
    static const char format[] = "%c %d %*s %*s %d %*s %*s %*s %" SCNd64 " %*s %*s %" SCNd64
                                 " %" SCNd64 " %*s %*s %*s %d %*s %*s %" SCNd64 " %*s %" SCNd64;
    if (!fields ||
        sscanf(fields, format, &state, &out->parent, &out->terminal, &out->children_faults,
               &user_ticks, &system_ticks, &out->nice, &start_ticks, &out->resident_pages) != 9)
        return false;
    struct timespec uptime;
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    out->is_runnable = state == 'R' || state == 'D';
    out->age_us = us_of(uptime) - start_ticks * US_PER_S / ticks_a_second;
    out->cpu_us = (user_ticks + system_ticks) * US_PER_S / ticks_a_second;
    return true;
}

bool procfs_stat(pid_t pid, struct process_stat *out)
{
    return procfs_thread_stat(pid, 0, out);
}

int64_t procfs_sleeps(pid_t pid, pid_t thread)
{
    char path[PATH_BYTES], line[STAT_BYTES];
    snprintf(path, sizeof path, "/proc/%d/task/%d/status", pid, thread);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    int64_t count = 0;
    while (fgets(line, sizeof line, file))
        sscanf(line, "voluntary_ctxt_switches: %" SCNd64, &count);
    fclose(file);
    return count;
}

bool procfs_has_library(pid_t pid, const char *name)
{
    char path[PATH_BYTES], line[STAT_BYTES];
    snprintf(path, sizeof path, "/proc/%d/maps", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool has = false;
    while (!has && fgets(line, sizeof line, file))
        has = strstr(line, name);
    fclose(file);
    return has;
}

int64_t procfs_cpu_us(pid_t pid)
{
    clockid_t clock;
    struct timespec time;
    return clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &time) == 0 ? us_of(time)
                                                                                     : 0;
}

static DIR *open_folder(pid_t pid, const char *name)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return opendir(path);
}

void procfs_threads(pid_t pid, struct bytes *out)
{
    out->size = 0;
    DIR *threads = open_folder(pid, "task");
    if (!threads)
        return;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = atoi(entry->d_name);
        if (thread)
            bytes_append(out, &thread, sizeof thread, &(struct error){0});
    }
    closedir(threads);
}

bool procfs_is_runnable(pid_t pid)
{
    struct bytes threads = {0};
    procfs_threads(pid, &threads);
    bool runnable = false;
    for (size_t i = 0; i < threads.size / sizeof(pid_t) && !runnable; i++) {
        struct process_stat stat;
        runnable =
            procfs_thread_stat(pid, ((const pid_t *)threads.data)[i], &stat) && stat.is_runnable;
    }
    bytes_free(&threads);
    return runnable;
}

pid_t procfs_find(const char *name, pid_t after)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    char quoted[32];
    snprintf(quoted, sizeof quoted, " (%s) ", name);
    pid_t found = 0;
    for (const struct dirent *entry; !found && (entry = readdir(processes));) {
        char text[STAT_BYTES];
        pid_t pid = atoi(entry->d_name);
        if (pid > after && read_stat(pid, 0, text) && strstr(text, quoted))
            found = pid;
    }
    closedir(processes);
    return found;
}

void procfs_first_argument(pid_t pid, char *out, size_t size)
{
    char path[PATH_BYTES], *word = NULL;
    snprintf(path, sizeof path, "/proc/%d/cmdline", pid);
    *out = '\0';
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    size_t capacity = 0;
    for (int i = 0; i < 2 && getdelim(&word, &capacity, '\0', file) > 0; i++)
        snprintf(out, size, "%s", i ? word : "");
    free(word);
    fclose(file);
}

void procfs_getenv(pid_t pid, const char *name, char *out, size_t size)
{
    char path[PATH_BYTES], *entry = NULL;
    snprintf(path, sizeof path, "/proc/%d/environ", pid);
    *out = '\0';
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    size_t capacity = 0, length = strlen(name);
    while (!*out && getdelim(&entry, &capacity, '\0', file) > 0) {
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            snprintf(out, size, "%s", entry + length + 1);
    }
    free(entry);
    fclose(file);
}

void procfs_sockets(pid_t pid, struct bytes *out)
{
    out->size = 0;
    DIR *fds = open_folder(pid, "fd");
    if (!fds)
        return;
    for (const struct dirent *entry; (entry = readdir(fds));) {
        char target[32] = "";
        struct open_socket socket = {.fd = atoi(entry->d_name)};
        if (readlinkat(dirfd(fds), entry->d_name, target, sizeof target - 1) > 0 &&
            sscanf(target, "socket:[%" SCNu32, &socket.inode) == 1)
            bytes_append(out, &socket, sizeof socket, &(struct error){0});
    }
    closedir(fds);
}

bool procfs_is_unix_socket(pid_t pid, int fd)
{
    char path[PATH_BYTES], protocol[32] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, fd);
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    return strncmp(protocol, "UNIX", 4) == 0;
}

static struct unix_socket socket_of(struct nlmsghdr *message)
{
    struct unix_diag_msg *head = NLMSG_DATA(message);
    struct unix_socket socket = {head->udiag_ino, .listens = head->udiag_state == TCP_LISTEN};
    int left = (int)NLMSG_PAYLOAD(message, sizeof *head);
    for (struct rtattr *field = (struct rtattr *)(head + 1); RTA_OK(field, left);
         field = RTA_NEXT(field, left)) {
        const char *value = RTA_DATA(field);
        if (field->rta_type == UNIX_DIAG_PEER)
            memcpy(&socket.peer, value, sizeof socket.peer);
        if (field->rta_type == UNIX_DIAG_RQLEN)
            socket.unread_bytes = ((const struct unix_diag_rqlen *)value)->udiag_wqueue;
        if (field->rta_type == UNIX_DIAG_NAME && RTA_PAYLOAD(field) > 0) {
            int mark = value[0] == '\0';
            snprintf(socket.name, sizeof socket.name, "%.*s", (int)RTA_PAYLOAD(field) - mark,
                     value + mark);
        }
    }
    return socket;
}

static bool read_replies(int fd, struct bytes *out)
{
    struct nlmsghdr replies[32768 / sizeof(struct nlmsghdr)];
    for (ssize_t left; (left = recv(fd, replies, sizeof replies, 0)) > 0;) {
        for (struct nlmsghdr *reply = replies; NLMSG_OK(reply, left);
             reply = NLMSG_NEXT(reply, left)) {
            if (reply->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return reply->nlmsg_type == NLMSG_DONE;
            struct unix_socket socket = socket_of(reply);
            if (bytes_append(out, &socket, sizeof socket, &(struct error){0}) < 0)
                return false;
        }
    }
    return false;
}

bool unix_sockets_list(struct bytes *out)
{
    struct {
        struct nlmsghdr head;
        struct unix_diag_req body;
    } request = {
        {sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP},
        {AF_UNIX, .udiag_states = UINT32_MAX,
         .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_PEER | UDIAG_SHOW_RQLEN},
    };
    out->size = 0;
    int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (fd < 0)
        return false;
    bool whole = send(fd, &request, sizeof request, 0) > 0 && read_replies(fd, out);
    close(fd);
    return whole;
}
