#include "lib/engine_choice.h"

#include <errno.h>

int engine_open(struct engine **out, enum engine_choice choice, int gpu, int threads,
                struct error *fallback, struct error *err)
{
    fallback->text[0] = '\0';
    if (choice == ENGINE_AUTO || choice == ENGINE_CUDA) {
        int status = engine_open_cuda(out, gpu, err);
        if (status == 0 || status == -EINVAL || choice == ENGINE_CUDA)
            return status;
        if (gpu != 0)
            return error_set(err, -EINVAL, "GPU %d cannot be used: %s", gpu, err->text);
        *fallback = *err;
    }
    return engine_open_cpu(out, choice != ENGINE_SCALAR, threads, err);
}

void engine_close(struct engine *engine)
{
    if (engine)
        engine->ops->close(engine);
}
