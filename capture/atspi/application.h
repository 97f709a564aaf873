/* One program on the accessibility bus, and the reading of its tree. For the reader's thread.
 *
 * A walk goes over what is known of the tree, and asks for each fact that it needs and lacks. Once
 * all answers are in, it walks again, until a walk has nothing to ask. Those walks are a round, in
 * which no fact is asked for twice. */
#pragma once

#include "capture/atspi/accessibility.h"
#include "capture/atspi/bus.h"
#include "capture/atspi/nodes.h"

/* What toolkits do differently. */
enum toolkit {
    TOOLKIT_OTHER,
    TOOLKIT_GTK3,
    TOOLKIT_GTK4,
    TOOLKIT_CHROMIUM,
    TOOLKIT_GECKO
};

enum application_stage {
    APPLICATION_DONE,
    APPLICATION_GREETING,  /* its toolkit and its own socket have been asked for */
    APPLICATION_CHECKING,  /* what lies under the damage */
    APPLICATION_SEARCHING, /* for what else may have caused it */
    APPLICATION_LAGGING,   /* its tree is behind its pixels, until `due_us` */
};

/* A node that the last walk has found to be visible. */
struct shown_node {
    struct node *node;
    int parent; /* an index, or -1 */
    struct rect place;
    uint32_t window;
    bool is_leaf, is_in_page;
};

struct application {
    struct application *next;
    char *bus_name;
    pid_t pid;      /* 0 until the bus has told it */
    bool is_listed; /* by the registry */
    bool is_ours;   /* it is on this display. Nothing is sent to any other. */
    bool is_judged; /* on Wayland, where that is decided once */

    sd_bus *bus;    /* borrowed */
    sd_bus *direct; /* its own socket, or NULL */
    sd_bus_slot *event_slot;
    enum toolkit toolkit;
    struct call *calls; /* those that await an answer */
    int call_count;

    /* Since the last answer. */
    struct silence {
        int64_t since_us, checked_us, cpu_us;
        int sleeps; /* how often it was found asleep */
        bool is_hung;
    } silence;

    struct node_table nodes;
    struct node *root;
    bool has_dirty_nodes;

    enum application_stage stage;
    uint64_t round, walk;
    uint64_t finished_round; /* the last that came to its end, or 0 */
    int64_t due_us;
    bool has_lagged;         /* in this reading */
    uint64_t windows_digest; /* of its windows in the last reading */
    bool has_new_windows, has_missed_damage;
    struct tile_set damage; /* that nothing has accounted for yet */
    /* Of a web page, whose tree may not have caught up with it. */
    struct tile_set recent_damage;
    int64_t damaged_us;
    int64_t first_page_due_us; /* a browser's first page is awaited until then, or 0 */

    struct bytes shown; /* of struct shown_node, in document order */
    bool is_cut_short;
    bool lacks_page; /* a browser's page is in sight, but has not come from its process */
};

static inline bool application_is_browser(const struct application *application)
{
    return application->toolkit == TOOLKIT_CHROMIUM || application->toolkit == TOOLKIT_GECKO;
}

static inline struct shown_node *shown_nodes(const struct application *application, int *count)
{
    *count = (int)(application->shown.size / sizeof(struct shown_node));
    return (struct shown_node *)application->shown.data;
}

/* Asks the bus for its process. NULL if memory runs out. */
struct application *application_new(sd_bus *bus, const char *bus_name);
void application_free(struct application *application);

/* These begin the two tasks of accessibility.h, for one that is ours. */
void application_sync(struct application *application);
void application_begin_reading(struct application *application, const struct screen_report *screen);

/* Takes the task as far as the answers allow. `screen` is NULL for a sync. Returns when to call it
 * again at the latest, or 0 once it is done or has been given up on. */
int64_t application_advance(struct application *application, const struct screen_report *screen);
