/* Hands the bound framebuffer to CUDA with no pass through host memory. */
#pragma once

#include "example.h"
#include "opengl_scene.h"

#include <cuda_gl_interop.h>

struct handover {
    int width, height;
    cudaGraphicsResource_t colours;
    void *pixels_dev; /* OpenGL's own layout is opaque, so they are copied into rows */
};

static inline void check_cuda(cudaError_t result)
{
    require(result == cudaSuccess, cudaGetErrorString(result));
}

static inline struct handover handover_open(int width, int height)
{
    struct handover handover = {.width = width, .height = height};
    GLint renderbuffer;
    glGetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                          GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &renderbuffer);
    check_cuda(cudaGraphicsGLRegisterImage(&handover.colours, (GLuint)renderbuffer, GL_RENDERBUFFER,
                                           cudaGraphicsRegisterFlagsReadOnly));
    check_cuda(cudaMalloc(&handover.pixels_dev, (size_t)4 * width * height));
    return handover;
}

/* Between these two, `pixels_dev` holds the framebuffer, for work on the default stream. */
static inline void handover_begin(struct handover *handover)
{
    size_t row_bytes = (size_t)4 * handover->width;
    cudaArray_t array;
    check_cuda(cudaGraphicsMapResources(1, &handover->colours, NULL));
    check_cuda(cudaGraphicsSubResourceGetMappedArray(&array, handover->colours, 0, 0));
    check_cuda(cudaMemcpy2DFromArrayAsync(handover->pixels_dev, row_bytes, array, 0, 0, row_bytes,
                                          handover->height, cudaMemcpyDeviceToDevice, NULL));
}

static inline void handover_end(struct handover *handover)
{
    check_cuda(cudaGraphicsUnmapResources(1, &handover->colours, NULL));
}

static inline void handover_close(struct handover *handover)
{
    check_cuda(cudaGraphicsUnregisterResource(handover->colours));
    check_cuda(cudaFree(handover->pixels_dev));
}
