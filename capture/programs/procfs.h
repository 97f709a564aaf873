/* What the kernel tells of other processes and their sockets. Of a process that has ended, or is
 * hidden from us, it tells nothing. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/bytes.h"
#include "capture/display_address.h"

struct process_stat {
    bool is_runnable; /* it runs, waits for a processor or waits for a disk */
    pid_t parent;
    int terminal; /* the device that controls it, or 0 */
    int nice;
    int64_t age_us;
    int64_t cpu_us; /* in steps of a clock tick */
    int64_t resident_pages;
    int64_t children_faults; /* it rises with each child that is reaped */
};

/* Whether /proc numbers processes as we do. It need not, in a PID namespace. */
bool procfs_is_ours(void);

bool procfs_stat(pid_t pid, struct process_stat *out);
bool procfs_thread_stat(pid_t pid, pid_t thread, struct process_stat *out);

/* Fills `out` with an array of pid_t. */
void procfs_threads(pid_t pid, struct bytes *out);

/* How often a thread has given up the processor to wait for something. */
int64_t procfs_sleeps(pid_t pid, pid_t thread);

/* The processor time of all its threads. */
int64_t procfs_cpu_us(pid_t pid);

/* Whether any thread of it is. */
bool procfs_is_runnable(pid_t pid);

/* Whether it has mapped a file whose path contains `name`. */
bool procfs_has_library(pid_t pid, const char *name);

/* The first process of that name whose number is above `after`, or 0. */
pid_t procfs_find(const char *name, pid_t after);

/* Copies the word after the program's name on its command line. Empty if there is none. */
void procfs_first_argument(pid_t pid, char *out, size_t size);

/* Copies a variable of the environment that it was started with. Empty if it had none. */
void procfs_getenv(pid_t pid, const char *name, char *out, size_t size);

struct open_socket {
    int fd;
    uint32_t inode;
};

/* Fills `out` with an array of struct open_socket. */
void procfs_sockets(pid_t pid, struct bytes *out);

/* Whether that descriptor of it is a Unix socket. */
bool procfs_is_unix_socket(pid_t pid, int fd);

/* A Unix socket of our network namespace, as `ss -x` lists it. */
struct unix_socket {
    uint32_t inode, peer;  /* that of its other end, or 0 */
    uint32_t unread_bytes; /* of what it has sent, as the kernel counts them */
    bool listens;
    /* What a listener is bound to, which the sockets that it has accepted have too. An abstract
     * name is given without its mark. */
    char name[SOCKET_NAME_BYTES];
};

/* Fills `out` with an array of struct unix_socket. Returns false if the kernel does not tell. */
bool unix_sockets_list(struct bytes *out);
