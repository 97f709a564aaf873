/* Searches for needles of 100x32, with OpenCV as the peer. */
#pragma once

#include "bench/corpus.h"
#include "bench/measure.h"
#include "codec/engine.h"

/* Prints the rows for an album of screens. A target that is AT_LEAST is a multiple of OpenCV's
 * speed, and one that is AT_MOST is a time. */
void bench_finding_in(struct engine *engine, const struct album *screens, const char *size_name,
                      struct target exact, struct target scored);
