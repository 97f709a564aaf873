/* Judges `after`, `stable` and `tolerance` on one view, each time that it may have changed. */
#pragma once

#include "codec/engine.h"

struct loop_state;
struct shared_view;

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

/* Start it zeroed, but for the view and the deadline. */
struct wait {
    struct shared_view *view; /* with no pointer */
    int64_t deadline_us;
    uint64_t judged_version, judged_seq; /* of the view, and of its surface */
    int64_t quiet_since_us;              /* 0 until `after` is met */
    struct pixels reference;             /* the picture at that time, if there is a tolerance */
    size_t claimed_bytes;
};

static inline bool wait_is_asked(const struct wait_terms *terms)
{
    return terms->has_after || terms->has_stable;
}

/* When it ends if nothing changes. The turn that judges it then must have made a fresh grab. */
int64_t wait_due_us(const struct wait *wait, const struct wait_terms *terms);

/* Returns an enum wait_outcome, or an error. */
int wait_judge(struct loop_state *state, struct wait *wait, const struct wait_terms *terms,
               struct error *err);

void wait_drop_engine(struct loop_state *state, struct wait *wait);
void wait_release(struct loop_state *state, struct wait *wait);
