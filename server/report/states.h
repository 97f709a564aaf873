/* The names that errors and heartbeats give to what is wrong, so that no client need guess. */
#pragma once

#include "base/error.h"
#include "codec/format.h"

/* Of a stream that has no picture because of this error. */
enum stream_state stream_state_of(int code, const struct error *err);

/* A constant text. */
const char *state_name_of(int code, const struct error *err);
