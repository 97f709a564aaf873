/* Chooses the blocks by which a needle's shape is compared. It is a part of needle_new. */
#pragma once

#include "codec/needle.h"

#define PROBE_SCRATCH_PLANES 8

/* The needle has its planes. Those of `scratch` have the same pitch, and are at least as large. */
void needle_choose_probes(struct needle *needle, const struct planes *scratch,
                          int64_t opaque_count);

/* Runs on to the end of a chunk, for which planes have room. Compilers vectorise such a loop. */
#define FOR_EACH_BYTE(i, size)                                                                     \
    for (ptrdiff_t chunk = 0; chunk < (size); chunk += PLANE_CHUNK)                                \
        for (ptrdiff_t lane = 0, (i) = chunk; lane < PLANE_CHUNK; lane++, (i)++)
