#include "codec/jpeg_guard.h"

#include <jerror.h>
#include <stdbool.h>

/* Many cameras pad their data with a few bytes. */
#define MAX_PADDING_BYTES 16

static void fail(j_common_ptr jpeg)
{
    struct jpeg_guard *guard = (struct jpeg_guard *)jpeg->err;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    error_describe(guard->err, "%s", message);
    longjmp(guard->failed, 1);
}

static bool is_harmless(const struct jpeg_guard *guard)
{
    const struct jpeg_error_mgr *warning = &guard->manager;
    if (warning->msg_code == JWRN_EXTRANEOUS_DATA)
        return (size_t)warning->msg_parm.i[0] <= MAX_PADDING_BYTES + guard->filler_bytes;
    return warning->msg_code == JWRN_JFIF_MAJOR || warning->msg_code == JWRN_NOT_SEQUENTIAL;
}

static void judge_message(j_common_ptr jpeg, int trace_level)
{
    if (trace_level < 0 && !is_harmless((struct jpeg_guard *)jpeg->err))
        fail(jpeg);
}

struct jpeg_error_mgr *jpeg_guard_start(struct jpeg_guard *guard, struct error *err)
{
    jpeg_std_error(&guard->manager);
    guard->manager.error_exit = fail;
    guard->manager.emit_message = judge_message;
    guard->err = err;
    guard->filler_bytes = 0;
    return &guard->manager;
}
