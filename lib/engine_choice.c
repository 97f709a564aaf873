#include "lib/engine_choice.h"

static const struct {
    unsigned features;
    const char *needs;
} named[] = {
    [ENGINE_SCALAR] = {CPU_SCALAR},
    [ENGINE_AVX2] = {CPU_AVX2, "AVX2"},
    [ENGINE_AVX512] = {CPU_AVX2 | CPU_AVX512, "AVX-512 with VBMI2"},
    [ENGINE_NEON] = {CPU_NEON, "NEON"},
};

int engine_open(struct engine **out, enum engine_choice choice, int gpu, int threads,
                struct error *fallback, struct error *err)
{
    fallback->text[0] = '\0';
    if (choice == ENGINE_AUTO || choice == ENGINE_CUDA) {
        int status = engine_open_cuda(out, gpu, err);
        if (status == 0 || status == FAULT_INVALID || choice == ENGINE_CUDA)
            return status;
        if (gpu != 0)
            return error_set(err, FAULT_INVALID, "GPU %d cannot be used: %s", gpu, err->text);
        *fallback = *err;
    }
    if (choice < ENGINE_SCALAR)
        return engine_open_cpu(out, CPU_BEST, threads, err);
    if (named[choice].features & ~cpu_features())
        return error_set(err, FAULT_UNSUPPORTED, "this processor has no %s", named[choice].needs);
    return engine_open_cpu(out, named[choice].features, threads, err);
}

void engine_close(struct engine *engine)
{
    if (engine)
        engine->ops->close(engine);
}
