/* Takes in a caller's array, on the engine that can read it where it lies. */
#pragma once

#include "codec/engine.h"
#include "lib/tilecast.h"

/* Start it as {.threads = threads}. Each engine opens when it is first needed, so arrays in host
 * memory never start CUDA. */
struct array_engines {
    int threads;
    struct engine *cpu, *cuda;
    int gpu; /* that `cuda` is on */
};

void array_engines_close(struct array_engines *engines);

struct array_input {
    struct array array;
    int count; /* of pictures */
    struct engine *engine;
    void *cuda_stream;
};

/* Checks the description. FAULT_INVALID too for an array on another GPU than those before. */
int array_input_open(struct array_input *out, struct array_engines *engines,
                     const struct tilecast_array *given, struct error *err);

/* Converts as many of its pictures as fill `to`. On a GPU this only queues the work, in the order
 * of the caller's stream. */
int array_input_read(const struct array_input *input, const struct pixels *to,
                     enum alpha_use alpha_use, struct error *err);
