#include "server/api/choices.h"

#include "lib/engine_choice.h"

const char *const compression_names[] = {
    [COMPRESSION_FAST] = "fast",
    [COMPRESSION_BEST] = "best",
    NULL,
};

const char *const diff_mode_names[] = {
    [DIFF_ABSOLUTE] = "absolute",
    [DIFF_SUBTRACT] = "subtract",
    [DIFF_HIGHLIGHT] = "highlight",
    NULL,
};

const char *const engine_choice_names[] = {
    [ENGINE_AUTO] = "auto", [ENGINE_CUDA] = "cuda",
    [ENGINE_CPU] = "cpu",   [ENGINE_SCALAR] = "scalar",
    [ENGINE_AVX2] = "avx2", [ENGINE_AVX512] = "avx512",
    [ENGINE_NEON] = "neon", NULL,
};

const char *const fit_names[] = {
    [FIT_CONTAIN] = "contain",
    [FIT_EXACT] = "exact",
    NULL,
};

const char *const on_timeout_names[] = {
    [ON_TIMEOUT_PICTURE] = "picture",
    [ON_TIMEOUT_FAIL] = "fail",
    NULL,
};
