/* Hands the bound framebuffer to an encoder with no pass through host memory. */
#pragma once

#include "example.h"
#include "opengl_scene.h"

#include <cuda_gl_interop.h>

/* A pixel buffer on the GPU, which OpenGL fills and CUDA reads. */
struct handover {
    int width, height;
    GLuint buffer;
    cudaGraphicsResource_t resource;
};

static inline void check_cuda(cudaError_t result)
{
    require(result == cudaSuccess, cudaGetErrorString(result));
}

static inline struct handover handover_open(int width, int height)
{
    struct handover handover = {.width = width, .height = height};
    glGenBuffers(1, &handover.buffer);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, handover.buffer);
    glBufferData(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)4 * width * height, NULL, GL_DYNAMIC_COPY);
    check_cuda(cudaGraphicsGLRegisterBuffer(&handover.resource, handover.buffer,
                                            cudaGraphicsRegisterFlagsReadOnly));
    return handover;
}

static inline void handover_submit(struct handover *handover, struct tilecast_encoder *encoder,
                                   int64_t time_us)
{
    glBindBuffer(GL_PIXEL_PACK_BUFFER, handover->buffer);
    glReadPixels(0, 0, handover->width, handover->height, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    void *pixels_dev;
    size_t size;
    check_cuda(cudaGraphicsMapResources(1, &handover->resource, NULL));
    check_cuda(cudaGraphicsResourceGetMappedPointer(&pixels_dev, &size, handover->resource));
    struct tilecast_picture picture = {.data = pixels_dev,
                                       .width = handover->width,
                                       .height = handover->height,
                                       .format = TILECAST_RGBA,
                                       .bottom_up = true,
                                       .on_device = true,
                                       .time_us = time_us};
    check(tilecast_encoder_submit(encoder, &picture, &error));
    check_cuda(cudaGraphicsUnmapResources(1, &handover->resource, NULL));
}

static inline void handover_close(struct handover *handover)
{
    check_cuda(cudaGraphicsUnregisterResource(handover->resource));
    glDeleteBuffers(1, &handover->buffer);
}
