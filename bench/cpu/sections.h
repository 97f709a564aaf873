/* Each prints the rows of one table. The engine has one thread. */
#pragma once

#include "bench/coding.h"

void bench_rle(struct engine *engine);
void bench_png(struct engine *engine);
void bench_extremes(struct engine *engine);
void bench_scenes(struct engine *engine);
void bench_motion(struct engine *engine);
void bench_scaling(struct engine *engine);
void bench_finding(struct engine *engine);
void bench_analysis(struct engine *engine);
