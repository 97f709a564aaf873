/* What a request waits for before it is answered. A zeroed struct is nothing. */
#pragma once

#include "lib/change_detector.h"

#define WAIT_DEFAULT_TIMEOUT_MS 10000
#define WAIT_MAX_MS 300000

/* For stable_ms and react_ms: a short time if the programs are seen at rest, else a long one. */
#define WAIT_AUTO (-1)

enum on_timeout {
    ON_TIMEOUT_PICTURE,
    ON_TIMEOUT_FAIL,
};

struct wait_options {
    bool has_after, has_stable;
    bool until_match;
    bool idle; /* the display's programs must have stopped working, too */
    uint64_t after;
    struct change_options change;
    int react_ms; /* of actions: how long the screen has to answer them */
    int timeout_ms;
    int on_timeout; /* an enum on_timeout */
};

enum wait_outcome {
    WAIT_PENDING,
    WAIT_MET,
    WAIT_TIMED_OUT,
    WAIT_UNCHANGED, /* nothing answered the actions */
};

enum programs_state {
    PROGRAMS_NOT_ASKED,
    PROGRAMS_IDLE,
    PROGRAMS_BUSY,    /* one is still working */
    PROGRAMS_UNKNOWN, /* some cannot be seen, or never rest, so pixels alone spoke for them */
};

/* What had been seen when a wait ended. */
struct wait_report {
    bool changed; /* since the actions, or `after`; true if the wait asked for no change */
    bool moving;  /* it changed, and had not been still for long enough */
    enum programs_state programs;
};

static inline bool wait_is_asked(const struct wait_options *options)
{
    return options->has_after || options->has_stable || options->change.stable_ms > 0 ||
           options->until_match || options->idle;
}

/* The defaults of a wait that follows actions. */
static inline struct wait_options wait_for_reaction(void)
{
    return (struct wait_options){.has_stable = true,
                                 .idle = true,
                                 .change.stable_ms = WAIT_AUTO,
                                 .react_ms = WAIT_AUTO,
                                 .timeout_ms = WAIT_DEFAULT_TIMEOUT_MS};
}
