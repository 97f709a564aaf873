#pragma once

#include <errno.h>
#include <stdio.h>

#include "base/error.h"
#include "lib/tilecast.h"

/* So that a later release can give them a meaning. */
static inline bool reserved_is_zero(const uint64_t reserved[4])
{
    return (reserved[0] | reserved[1] | reserved[2] | reserved[3]) == 0;
}

static inline int errno_of(enum fault fault)
{
    switch (fault) {
    case FAULT_INVALID:
    case FAULT_OUTSIDE:
        return EINVAL;
    case FAULT_CORRUPT:
        return EBADMSG;
    case FAULT_TOO_LARGE:
        return EFBIG;
    case FAULT_NO_MEMORY:
        return ENOMEM;
    case FAULT_RETRY:
        return EAGAIN;
    case FAULT_NO_CUDA:
        return ENOSYS;
    case FAULT_NO_GPU:
        return ENODEV;
    default:
        return EIO;
    }
}

/* Hands a fault to the library's caller, as a text and a negative errno value. */
static inline int public_status(int status, const struct error *err, struct tilecast_error *error)
{
    if (status < 0 && error)
        snprintf(error->message, sizeof error->message, "%s", err->text);
    return status < 0 ? -errno_of(status) : status;
}
