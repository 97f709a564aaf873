/* Each prints the rows of one table, for GPU 0. */
#pragma once

#include <cuda_runtime_api.h>

#include "bench/coding.h"
#include "lib/tilecast.h"

void bench_latency(void);
void bench_throughput(void);
void bench_operations(void);
void bench_finding(void);
void bench_opengl(void);

extern _Thread_local struct tilecast_error library_error;

static inline void must_cuda(cudaError_t result)
{
    insist(result == cudaSuccess, cudaGetErrorString(result));
}

static inline void must_library(int status)
{
    insist(status >= 0, library_error.message);
}

static inline struct tilecast_encoder *open_encoder(struct tilecast_settings settings)
{
    struct tilecast_encoder *encoder;
    settings.engine = settings.engine ? settings.engine : TILECAST_ENGINE_CUDA;
    must_library(tilecast_encoder_new(&encoder, &settings, &library_error));
    return encoder;
}

static inline struct tilecast_bytes collect(struct tilecast_encoder *encoder)
{
    struct tilecast_bytes bytes;
    must_library(tilecast_encoder_collect(encoder, &bytes, &library_error));
    return bytes;
}

static inline void insist_output_shows(enum tilecast_output output, struct tilecast_bytes bytes,
                                       const struct pixels *expected)
{
    if (output == TILECAST_OUTPUT_PNG) {
        insist_png_shows(bytes.data, bytes.size, expected);
        return;
    }
    struct decoder *decoder = open_decoder(false);
    insist_decodes_to(decoder, bytes.data, bytes.size, expected);
    decoder_free(decoder);
}
