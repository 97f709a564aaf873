/* The CPU's run of the search in codec/rules/motion.h. */
#pragma once

#include "codec/cpu/kernels.h"

struct motion_search {
    const struct cpu_kernels *kernels;
    struct motion_memory memory;
    uint64_t *anchors; /* motion_table_slots of them */
    uint64_t votes[VOTE_SLOTS];
};

/* The pictures are a coder's, with its margins. */
struct motion_vectors motion_search_run(struct motion_search *search, const struct pixels *now,
                                        const struct pixels *old, const struct tile_set *changed);
