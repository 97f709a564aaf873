/* Hands the bound framebuffer to an encoder with no pass through host memory. */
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

/* Collect the result before drawing again. OpenGL and CUDA take turns on the GPU, and with both
 * kept waiting each sits out the other's time slice of about 2 ms. */
static inline void handover_submit(struct handover *handover, struct tilecast_encoder *encoder,
                                   int64_t time_us)
{
    size_t row_bytes = (size_t)4 * handover->width;
    cudaArray_t array;
    check_cuda(cudaGraphicsMapResources(1, &handover->colours, NULL));
    check_cuda(cudaGraphicsSubResourceGetMappedArray(&array, handover->colours, 0, 0));
    check_cuda(cudaMemcpy2DFromArrayAsync(handover->pixels_dev, row_bytes, array, 0, 0, row_bytes,
                                          handover->height, cudaMemcpyDeviceToDevice, NULL));
    struct tilecast_picture picture = {.data = handover->pixels_dev,
                                       .width = handover->width,
                                       .height = handover->height,
                                       .format = TILECAST_RGBA,
                                       .bottom_up = true,
                                       .on_device = true,
                                       .time_us = time_us};
    check(tilecast_encoder_submit(encoder, &picture, &error));
    check_cuda(cudaGraphicsUnmapResources(1, &handover->colours, NULL));
}

static inline void handover_close(struct handover *handover)
{
    check_cuda(cudaGraphicsUnregisterResource(handover->colours));
    check_cuda(cudaFree(handover->pixels_dev));
}
