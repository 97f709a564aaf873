/* The lossless stream of docs/format.md. */
#pragma once

struct tile_options {
    struct replay *replay; /* to record for, or NULL */
};

extern const struct feed_kind tile_feed_kind;
