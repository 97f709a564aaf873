/* Takes the place of the CUDA engine in a build without the CUDA Toolkit. */

#include "codec/engine.h"

int engine_open_cuda(struct engine **out, int gpu, struct error *err)
{
    (void)out;
    (void)gpu;
    return error_set(err, FAULT_NO_CUDA, "this build has no CUDA engine: it was made without nvcc");
}
