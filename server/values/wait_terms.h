/* What a request waits for before it is answered. A zeroed struct is nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct wait_terms {
    bool has_after, has_stable;
    uint64_t after;
    int stable_ms, tolerance, timeout_ms;
    bool fail_at_timeout;
};

enum wait_outcome {
    WAIT_PENDING,
    WAIT_MET,
    WAIT_TIMED_OUT,
};

static inline bool wait_is_asked(const struct wait_terms *terms)
{
    return terms->has_after || terms->has_stable;
}
