/* Gives the loop the elements of its display, and never blocks it. For the loop's thread. */
#pragma once

#include "capture/atspi/elements.h"
#include "server/scene/scene.h"

/* A zeroed struct is ready. It has no thread, library or connection until it is asked. */
struct element_finder {
    struct accessibility *accessibility;
    enum {
        FINDER_IDLE,
        FINDER_SYNCING,
        FINDER_GRABBING,
        FINDER_READING
    } stage;
    int64_t began_us, synced_us; /* of the reading that is under way */
    struct error error;
    uint64_t seen_seq; /* the pixels that the last reading knew of */

    /* The last reading. It holds all that had happened by `fresh_us`. */
    int64_t fresh_us;
    int status;
    struct error fault;
    struct element_tree *tree;
};

void element_finder_close(struct element_finder *finder);

/* Returns 1 with a tree, which the caller owns, of all that programs had done by `since_us`. That
 * time has passed. Returns 0 while the tree is on its way: call again in each turn, with the same
 * time. Callers share a reading, and one that finds no change takes about a round trip to each
 * program.
 *
 * FAULT_UNSUPPORTED  The source is no display, or that has no accessibility bus. The text advises.
 * FAULT_FORBIDDEN    The source is confined. A program tells more than that part shows.
 * FAULT_OFFLINE, FAULT_NO_LIBRARY */
int element_finder_tree(struct element_finder *finder, struct scene *scene, int64_t since_us,
                        struct element_tree **out, struct error *err);
