#include "bench/nvidia/nvcomp_peer.h"

#include <nvcomp/ans.h>
#include <nvcomp/bitcomp.h>
#include <nvcomp/cascaded.h>
#include <nvcomp/deflate.h>
#include <nvcomp/gdeflate.h>
#include <nvcomp/lz4.h>
#include <nvcomp/snappy.h>
#include <nvcomp/zstd.h>
#include <stdlib.h>

#include "bench/gpu/sections.h"

struct peer {
    const struct peer_coder *coder;
    size_t size, chunk_bytes, chunks;
    size_t temp_bytes, slot_bytes, coded_bytes;
    void *temp_dev, *coded_host;
    uint8_t *slots_dev;
    void *inputs_dev, *input_sizes_dev, *outputs_dev, *output_sizes_dev, *statuses_dev;
};

static void must_nvcomp(nvcompStatus_t status)
{
    insist(status == nvcompSuccess, text("nvCOMP failed with status %d", status));
}

/* The coders have the same calls, but each its own type of options. */
#define CODER(name, family, ...)                                                                   \
    static const nvcompBatched##family##CompressOpts_t name##_options = {__VA_ARGS__};             \
    static void name##_measure(struct peer *peer)                                                  \
    {                                                                                              \
        must_nvcomp(nvcompBatched##family##CompressGetTempSizeAsync(                               \
            peer->chunks, peer->chunk_bytes, name##_options, &peer->temp_bytes, peer->size));      \
        must_nvcomp(nvcompBatched##family##CompressGetMaxOutputChunkSize(                          \
            peer->chunk_bytes, name##_options, &peer->slot_bytes));                                \
    }                                                                                              \
    static void name##_compress(struct peer *peer, int item)                                       \
    {                                                                                              \
        must_nvcomp(nvcompBatched##family##CompressAsync(                                          \
            (const void **)peer->inputs_dev + item * peer->chunks, peer->input_sizes_dev,          \
            peer->chunk_bytes, peer->chunks, peer->temp_dev, peer->temp_bytes, peer->outputs_dev,  \
            peer->output_sizes_dev, name##_options, peer->statuses_dev, NULL));                    \
    }
#define ROW(name)                                                                                  \
    {                                                                                              \
#name, name##_measure, name##_compress                                                     \
    }

CODER(lz4, LZ4, .data_type = NVCOMP_TYPE_CHAR)
CODER(lz4_words, LZ4, .data_type = NVCOMP_TYPE_UINT)
CODER(snappy, Snappy, .reserved = {0})
CODER(cascaded, Cascaded, .internal_chunk_bytes = 4096, .type = NVCOMP_TYPE_UINT, .num_RLEs = 2,
      .num_deltas = 1, .use_bp = 1)
CODER(cascaded_runs, Cascaded, .internal_chunk_bytes = 4096, .type = NVCOMP_TYPE_UINT,
      .num_RLEs = 1, .use_bp = 1)
CODER(bitcomp, Bitcomp, .data_type = NVCOMP_TYPE_UINT)
CODER(bitcomp_sparse, Bitcomp, .algorithm = 1, .data_type = NVCOMP_TYPE_UINT)
CODER(ans, ANS, .type = nvcomp_rANS, .data_type = NVCOMP_TYPE_CHAR)
CODER(deflate, Deflate, .algorithm = 1)
CODER(gdeflate, Gdeflate, .algorithm = 1)
CODER(zstd, Zstd, .reserved = {0})

const struct peer_coder peer_coders[] = {
    ROW(lz4), ROW(lz4_words),      ROW(snappy),  ROW(cascaded), ROW(cascaded_runs), ROW(bitcomp),
    ROW(ans), ROW(bitcomp_sparse), ROW(deflate), ROW(gdeflate), ROW(zstd),          {0},
};

static void *on_device(size_t size)
{
    void *memory_dev;
    must_cuda(cudaMalloc(&memory_dev, size));
    return memory_dev;
}

/* Takes the array. */
static void *moved_to_device(uint64_t *array, size_t count)
{
    void *array_dev = on_device(count * sizeof *array);
    must_cuda(cudaMemcpy(array_dev, array, count * sizeof *array, cudaMemcpyHostToDevice));
    free(array);
    return array_dev;
}

static size_t coded_size(const struct peer *peer)
{
    size_t *sizes = allocate(peer->chunks * sizeof *sizes), total = 0;
    nvcompStatus_t *statuses = allocate(peer->chunks * sizeof *statuses);
    must_cuda(cudaMemcpy(sizes, peer->output_sizes_dev, peer->chunks * sizeof *sizes,
                         cudaMemcpyDeviceToHost));
    must_cuda(cudaMemcpy(statuses, peer->statuses_dev, peer->chunks * sizeof *statuses,
                         cudaMemcpyDeviceToHost));
    for (size_t i = 0; i < peer->chunks; i++) {
        must_nvcomp(statuses[i]);
        total += sizes[i];
    }
    free(statuses);
    free(sizes);
    return total;
}

struct peer *peer_new(const struct peer_coder *coder, uint8_t *pictures_dev, size_t size, int count,
                      size_t chunk_bytes)
{
    size_t chunks = (size + chunk_bytes - 1) / chunk_bytes;
    struct peer *peer = allocate(sizeof *peer);
    *peer =
        (struct peer){.coder = coder, .size = size, .chunk_bytes = chunk_bytes, .chunks = chunks};
    coder->measure(peer);
    peer->slot_bytes = (peer->slot_bytes + 255) / 256 * 256;
    peer->temp_dev = on_device(peer->temp_bytes);
    peer->slots_dev = on_device(chunks * peer->slot_bytes);
    peer->output_sizes_dev = on_device(chunks * sizeof(size_t));
    peer->statuses_dev = on_device(chunks * sizeof(nvcompStatus_t));

    uint64_t *inputs = allocate(count * chunks * sizeof *inputs);
    uint64_t *sizes = allocate(chunks * sizeof *sizes),
             *outputs = allocate(chunks * sizeof *outputs);
    for (size_t i = 0; i < chunks; i++) {
        for (int item = 0; item < count; item++)
            inputs[item * chunks + i] = (uintptr_t)(pictures_dev + item * size + i * chunk_bytes);
        sizes[i] = i + 1 < chunks ? chunk_bytes : size - i * chunk_bytes;
        outputs[i] = (uintptr_t)(peer->slots_dev + i * peer->slot_bytes);
    }
    peer->inputs_dev = moved_to_device(inputs, count * chunks);
    peer->input_sizes_dev = moved_to_device(sizes, chunks);
    peer->outputs_dev = moved_to_device(outputs, chunks);

    coder->compress(peer, 0);
    peer->coded_bytes = coded_size(peer);
    must_cuda(cudaMallocHost(&peer->coded_host, peer->coded_bytes));
    return peer;
}

void peer_code(void *context, int item)
{
    struct peer *peer = context;
    peer->coder->compress(peer, item);
    must_cuda(
        cudaMemcpy(peer->coded_host, peer->slots_dev, peer->coded_bytes, cudaMemcpyDeviceToHost));
}

size_t peer_finish(struct peer *peer)
{
    size_t bytes = coded_size(peer);
    void *arrays_dev[] = {peer->temp_dev,        peer->slots_dev,   peer->inputs_dev,
                          peer->input_sizes_dev, peer->outputs_dev, peer->statuses_dev,
                          peer->output_sizes_dev};
    for (size_t i = 0; i < COUNT_OF(arrays_dev); i++)
        must_cuda(cudaFree(arrays_dev[i]));
    must_cuda(cudaFreeHost(peer->coded_host));
    free(peer);
    return bytes;
}
