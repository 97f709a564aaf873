/* The machine's processes, and which of them make up the programs of one display.
 *
 * A program is a process with a role, and those of its descendants that have none: Chromium with
 * its renderers, or a terminal with its shell. */
#pragma once

#include <sys/types.h>

#include "capture/programs/procfs.h"

/* A process that is older when it is first seen is not taken for one that is starting. */
#define STARTING_US (2 * US_PER_S)
/* The longest that a start is taken to last. */
#define LOADING_US (15 * US_PER_S)
/* A program is loading while it keeps growing by this much. */
#define LOADING_PAGES 64

enum role {
    ROLE_NONE,
    ROLE_STARTING, /* it is new, and has the display in its environment */
    ROLE_CLIENT,
    ROLE_SERVER,
};

/* What activity.c knows of a process. */
struct usage {
    int64_t sampled_us, cpu_us, children_faults;
    bool may_be_runnable;   /* it has run since it was last found asleep */
    int64_t resident_pages; /* when it was last found to have grown */

    /* Of the program that it leads. */
    int64_t worked_us;     /* when it was last found working */
    int64_t busy_since_us; /* when it last began to, after a rest */
    int64_t loaded_us;     /* when it was last found loading */
    bool restless;
};

struct process {
    pid_t pid, parent;
    ino_t identity; /* tells it from others that have had its number */
    int64_t born_us;
    bool names_display; /* in its environment; known only of one that was new when first seen */
    enum role role;
    struct process *leader; /* of its program, or NULL */
    struct usage usage;
};

/* Start it with processes_init. */
struct processes {
    /* Read these freely, until the next update. */
    struct process *list;
    size_t count;
    bool complete; /* the display has clients, and all are among them */

    bool wayland;
    char socket_name[SOCKET_NAME_BYTES]; /* the display's; empty if that is not on this machine */
    struct bytes holders;                /* of its connections, at either end */
};

void processes_init(struct processes *processes, const struct display_address *display);
void processes_release(struct processes *processes);

/* It reads only of processes and connections that are new to it. */
void processes_update(struct processes *processes, int64_t now_us);

/* NULL if there is none. */
struct process *processes_find(const struct processes *processes, pid_t pid);

/* Gives the server and its clients their roles. Returns whether it has found all of the clients. */
bool connections_assign_roles(struct processes *processes);
