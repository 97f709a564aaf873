#include "server/api/faults.h"

#include <stdlib.h>

#define ROW(fault) ((fault)-FAULT_FAILED)

/* A fault with no row is reported as the first is. */
static const struct fault_report reports[ROW(FAULT_END)] = {
    [ROW(FAULT_FAILED)] = {500, "failed", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_NO_MEMORY)] = {503, "busy", STREAM_BUSY, EXIT_FAILURE},
    [ROW(FAULT_BUSY)] = {503, "busy", STREAM_BUSY, EXIT_FAILURE},
    [ROW(FAULT_TIMEOUT)] = {504, "timeout", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_CANCELLED)] = {503, "stopping", STREAM_STOPPING, EXIT_FAILURE},
    [ROW(FAULT_INVALID)] = {400, "invalid", STREAM_OFFLINE, EXIT_USAGE},
    [ROW(FAULT_CORRUPT)] = {400, "invalid", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_TOO_LARGE)] = {400, "invalid", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_OUTSIDE)] = {400, "missing", STREAM_MISSING, EXIT_FAILURE},
    [ROW(FAULT_AMBIGUOUS)] = {409, "ambiguous", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_MISMATCH)] = {500, "failed", STREAM_OFFLINE, EXIT_MISMATCH},
    [ROW(FAULT_UNSUPPORTED)] = {501, "unsupported", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_NO_PROGRAM)] = {500, "failed", STREAM_OFFLINE, EXIT_NOT_FOUND},
    [ROW(FAULT_NOT_EXECUTABLE)] = {500, "failed", STREAM_OFFLINE, EXIT_CANNOT_RUN},
    [ROW(FAULT_BROKEN_PIPE)] = {500, "failed", STREAM_OFFLINE, EXIT_SUCCESS},
    [ROW(FAULT_OFFLINE)] = {503, "offline", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_ASKING)] = {503, "asking", STREAM_ASKING, EXIT_FAILURE},
    [ROW(FAULT_DECLINED)] = {503, "declined", STREAM_DECLINED, EXIT_FAILURE},
    [ROW(FAULT_NO_WINDOW)] = {404, "closed", STREAM_CLOSED, EXIT_FAILURE},
    [ROW(FAULT_HIDDEN)] = {503, "hidden", STREAM_HIDDEN, EXIT_FAILURE},
    [ROW(FAULT_NO_MONITOR)] = {404, "missing", STREAM_MISSING, EXIT_FAILURE},
    [ROW(FAULT_NO_HISTORY)] = {404, "no_history", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_EXPIRED)] = {410, "expired", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_UNAUTHORIZED)] = {401, "locked", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_FORBIDDEN)] = {403, "forbidden", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_PAUSED)] = {503, "paused", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_NO_ROUTE)] = {404, "unknown", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_WRONG_METHOD)] = {405, "invalid", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_NOT_ACCEPTABLE)] = {406, "invalid", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_PRECONDITION)] = {412, "invalid", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_HEAD_TOO_LARGE)] = {431, "invalid", STREAM_OFFLINE, EXIT_FAILURE},
    [ROW(FAULT_BODY_TOO_LARGE)] = {413, "invalid", STREAM_OFFLINE, EXIT_FAILURE},
};

static const struct fault_report *find(int fault)
{
    bool has_row = fault >= FAULT_FAILED && fault < FAULT_END && reports[ROW(fault)].state;
    return &reports[has_row ? ROW(fault) : 0];
}

struct fault_report fault_report(int fault, const struct error *err)
{
    struct fault_report report = *find(fault);
    const struct fault_report *cause = find(err->cause);
    if (fault == FAULT_OFFLINE && cause != reports) {
        report.state = cause->state;
        report.stream_state = cause->stream_state;
    }
    return report;
}
