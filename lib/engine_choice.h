#pragma once

#include "codec/engine.h"

enum engine_choice {
    ENGINE_AUTO,
    ENGINE_CUDA,
    ENGINE_CPU,
    ENGINE_SCALAR,
    ENGINE_AVX2,
    ENGINE_AVX512,
    ENGINE_NEON,
};

/* `threads` is for the CPU: 0 for as many as the process may use. `fallback` receives why
 * ENGINE_AUTO passed over CUDA, or else an empty text. It never passes over a `gpu` but 0. */
int engine_open(struct engine **out, enum engine_choice choice, int gpu, int threads,
                struct error *fallback, struct error *err);

/* NULL is fine. */
void engine_close(struct engine *engine);
