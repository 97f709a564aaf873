/* What a user is told of each fault: over HTTP, in a stream's heartbeats, and as an exit status. */
#pragma once

#include "base/error.h"
#include "codec/format.h"

#define EXIT_USAGE 2
#define EXIT_MISMATCH 3
#define EXIT_CANNOT_RUN 126 /* these two as in a shell */
#define EXIT_NOT_FOUND 127

struct fault_report {
    unsigned http_status;
    const char *state; /* a constant, so that no client need read the error's text */
    enum stream_state stream_state;
    int exit_status;
};

/* An offline source takes its states from the error's cause. */
struct fault_report fault_report(int fault, const struct error *err);
