/* What the kernels of one stream share. The host queues all the kernels of a picture at once, and
 * learns nothing about it until the last has finished. */
#pragma once

#include "gpu/cuda_engine.cuh"

#include "codec/rules/motion.h"
#include "codec/rules/runs.h"

struct section_sizes {
    int tile_count, runs_bytes, literals_bytes;
};

/* On the device. It starts zeroed. */
struct coder_state {
    int changed_tiles; /* while they are counted */
    int listed_tiles;
    int next_place; /* in the list, for a block to take */
    struct section_sizes sizes;
    struct motion_vectors vectors;
    struct motion_memory motion;
    unsigned long long votes[VOTE_SLOTS];
    int region_votes[REGION_COUNT];
};

/* Device memory of one coder. */
struct coder_arrays {
    struct coder_state *state;
    uint8_t *changed; /* for each tile */
    int *list;        /* of the tiles to code */
    unsigned long long *anchors;
    uint32_t *tile_sizes; /* for each place in the list; 0 until known */
    uint8_t *records, *runs;
};

/* Copies `from` into `now` unless they are one, lists the tiles that differ from `old`, and picks
 * the vectors. */
struct change_job {
    struct coder_arrays arrays;
    struct pixels from, now, old;
};

int launch_change_search(cuda_engine *cuda, const change_job &job, struct error *err);

/* Copies the tiles that it listed from `now` into `old`. */
int launch_keeping(cuda_engine *cuda, const change_job &job, struct error *err);

enum tile_choice {
    ALL_TILES,
    TILES_SENT,    /* listed by the host */
    TILES_CHANGED, /* by launch_change_search; only these use the old picture */
};

struct tiles_job {
    struct coder_arrays arrays;
    struct pixels now, old;
    struct pixels copy; /* receives the coded tiles, if it has data */
    enum tile_choice choice;
    int most_tiles;
    uint8_t *literals_host; /* the other sections go right in front */
    struct section_sizes *sizes_host;
};

int launch_tile_coding(cuda_engine *cuda, const tiles_job &job, struct error *err);
