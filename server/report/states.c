#include "server/report/states.h"

#include <errno.h>

#include "capture/source.h"

struct state {
    const char *name;
    enum stream_state in_stream;
};

static struct state state_of(int code, const struct error *err)
{
    switch (code == -ENOTCONN && err->cause ? -err->cause : -code) {
    case ENOTCONN:
        return (struct state){"offline", STREAM_OFFLINE};
    case EAGAIN:
        return (struct state){"hidden", STREAM_HIDDEN};
    case ENOENT:
        return (struct state){"closed", STREAM_CLOSED};
    case ENODEV:
    case ERANGE:
        return (struct state){"missing", STREAM_MISSING};
    case EBUSY:
    case ENOMEM:
        return (struct state){"busy", STREAM_BUSY};
    case ECANCELED:
        return (struct state){"stopping", STREAM_STOPPING};
    case -SOURCE_ASKING:
        return (struct state){"asking", STREAM_ASKING};
    case -SOURCE_DECLINED:
        return (struct state){"declined", STREAM_DECLINED};
    case EACCES:
        return (struct state){"locked", STREAM_OFFLINE};
    case EPERM:
        return (struct state){"forbidden", STREAM_OFFLINE};
    case EINVAL:
    case EBADMSG:
    case EFBIG:
    case EBADRQC:
    case EMSGSIZE:
    case EMEDIUMTYPE:
    case EBADE:
    case E2BIG:
        return (struct state){"invalid", STREAM_OFFLINE};
    case EBADR:
        return (struct state){"unknown", STREAM_OFFLINE};
    case ENODATA:
        return (struct state){"no_history", STREAM_OFFLINE};
    case ESTALE:
        return (struct state){"expired", STREAM_OFFLINE};
    case ENOTSUP:
        return (struct state){"unsupported", STREAM_OFFLINE};
    case ETIME:
        return (struct state){"timeout", STREAM_OFFLINE};
    default:
        return (struct state){code == -ENOTCONN ? "offline" : "failed", STREAM_OFFLINE};
    }
}

enum stream_state stream_state_of(int code, const struct error *err)
{
    return state_of(code, err).in_stream;
}

const char *state_name_of(int code, const struct error *err)
{
    return state_of(code, err).name;
}
