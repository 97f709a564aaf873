/* Runs a group of tests on each engine that the processor has, or with TEST_ENGINE=cuda on the GPU.
 * On an engine that this machine lacks, each test is skipped. */
#pragma once

#include "base/bytes.h"
#include "codec/engine.h"
#include "tests/unit/samples.h"

#define run_on_engines(tests) run_group_on_engines(tests, COUNT_OF(tests))
int run_group_on_engines(const struct CMUnitTest *tests, size_t count);

/* Call it first in each test. On the CPU it has three threads. */
struct engine *tested_engine(void);

/* Scalar, on one thread. */
struct engine *reference_engine(void);

/* The caller frees these with picture_free and pixels_free. */
struct pixels engine_picture_of(struct engine *engine, const struct pixels *pixels);
struct pixels host_picture_of(struct engine *engine, const struct pixels *picture);

void assert_engine_picture(struct engine *engine, const struct pixels *picture,
                           const struct pixels *expected);

/* libpng must read it, checksums and all. */
void assert_png(const struct bytes *png, const struct pixels *expected);
