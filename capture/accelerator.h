/* The help that a source can have from a GPU. */
#pragma once

#include "codec/engine.h"

/* It may be zeroed, for none. */
struct accelerator {
    struct engine *const *engine; /* where its owner keeps it, as a failed one is replaced */
};

/* For long-lived memory that frames will point into. */
static inline void accelerator_pin(const struct accelerator *accelerator, void *memory, size_t size)
{
    if (accelerator->engine)
        (*accelerator->engine)->ops->pin(*accelerator->engine, memory, size);
}

static inline void accelerator_unpin(const struct accelerator *accelerator, void *memory)
{
    if (accelerator->engine)
        (*accelerator->engine)->ops->unpin(*accelerator->engine, memory);
}

static inline bool accelerator_decodes_jpeg(const struct accelerator *accelerator)
{
    struct engine *engine = accelerator->engine ? *accelerator->engine : NULL;
    return engine && !engine->broken && engine->ops->decodes_jpeg &&
           engine->ops->decodes_jpeg(engine);
}

/* False leaves the file to libjpeg. An engine that breaks here tells its owner at the next use. */
static inline bool accelerator_decode_jpeg(const struct accelerator *accelerator,
                                           const uint8_t *data, size_t size,
                                           const struct yuv_planes *to)
{
    struct error ignored;
    return (*accelerator->engine)
               ->ops->decode_jpeg(*accelerator->engine, data, size, to, &ignored) > 0;
}
