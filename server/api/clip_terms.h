/* Which stretch of the past is asked for. */
#pragma once

#include <stdint.h>

#define CLIP_ABSENT INT64_C(-1)

/* At most two are given. With neither end, the length counts back from now. */
struct clip_range {
    int64_t from_us, to_us, length_us;
};
