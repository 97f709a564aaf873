/* Usage: bench-nvcomp CORPUS
 * From a 4K picture on the device to coded bytes in host memory, beside each of nvCOMP's coders. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/gpu/sections.h"
#include "bench/nvidia/nvcomp_peer.h"

#define COPIES 4
#define ROUNDS 9

_Thread_local struct tilecast_error library_error;

struct ours {
    const struct album *album;
    const uint8_t *memory_dev;
    struct tilecast_encoder *encoder;
    struct tilecast_bytes last;
};

struct result {
    char name[80];
    double ms;
    size_t bytes;
};

static void code_ours(void *context, int item)
{
    struct ours *ours = context;
    const struct pixels *host = &ours->album->pictures[item];
    struct tilecast_picture picture = {.data = ours->memory_dev + item * picture_bytes(host),
                                       .width = host->width,
                                       .height = host->height,
                                       .on_device = true,
                                       .key = true};
    must_library(tilecast_encoder_submit(ours->encoder, &picture, &library_error));
    ours->last = collect(ours->encoder);
}

static struct result time_ours(const struct album *album, const uint8_t *memory_dev,
                               enum tilecast_output output)
{
    const struct pixels *last = &album->pictures[COPIES - 1];
    struct tilecast_settings settings = {
        .width = last->width, .height = last->height, .output = output};
    struct ours ours = {
        .album = album, .memory_dev = memory_dev, .encoder = open_encoder(settings)};
    struct contender contender = {code_ours, &ours, 0};
    race(&contender, 1, COPIES, ROUNDS);
    insist_output_shows(output, ours.last, last);
    struct result result = {.ms = contender.ms / COPIES, .bytes = ours.last.size};
    tilecast_encoder_free(ours.encoder);
    return result;
}

static uint8_t *upload(const struct album *album, int pixel_bytes)
{
    size_t pixels = COPIES * picture_bytes(album->pictures) / 4;
    uint8_t *packed = allocate(pixels * pixel_bytes), *memory_dev;
    for (size_t i = 0; i < pixels; i++) {
        for (int byte = 0; byte < pixel_bytes; byte++)
            packed[i * pixel_bytes + byte] = byte < 3 ? album->memory[4 * i + byte] : 0;
    }
    must_cuda(cudaMalloc((void **)&memory_dev, pixels * pixel_bytes));
    must_cuda(cudaMemcpy(memory_dev, packed, pixels * pixel_bytes, cudaMemcpyHostToDevice));
    free(packed);
    return memory_dev;
}

/* Every coder, with every size of chunk, on pixels of three and four bytes. */
static int time_peers(const struct album *album, struct result *results)
{
    int count = 0;
    for (int pixel_bytes = 3; pixel_bytes <= 4; pixel_bytes++) {
        uint8_t *memory_dev = upload(album, pixel_bytes);
        size_t size = picture_bytes(album->pictures) / 4 * pixel_bytes;
        for (const struct peer_coder *coder = peer_coders; coder->name; coder++) {
            for (size_t chunk_kb = 4; chunk_kb <= 64; chunk_kb *= 2) {
                struct peer *peer = peer_new(coder, memory_dev, size, COPIES, chunk_kb << 10);
                struct contender contender = {peer_code, peer, 0};
                race(&contender, 1, COPIES, ROUNDS);
                struct result *result = &results[count++];
                *result = (struct result){.ms = contender.ms / COPIES, .bytes = peer_finish(peer)};
                snprintf(result->name, sizeof result->name, "%s, %s, %zu kB chunks", coder->name,
                         pixel_bytes == 3 ? "BGR" : "BGRX", chunk_kb);
            }
        }
        must_cuda(cudaFree(memory_dev));
    }
    return count;
}

/* The fastest with no more bytes. Failing that, the one with the fewest. */
static const struct result *best_within(const struct result *results, int count, size_t bytes)
{
    const struct result *best = results;
    for (const struct result *next = results; next < results + count; next++) {
        if (best->bytes > bytes ? next->bytes < best->bytes
                                : next->bytes <= bytes && next->ms < best->ms)
            best = next;
    }
    return best;
}

static void compare(const char *work, struct result ours, const struct result *peer, double must,
                    double aim)
{
    report(work,
           text("%.3f ms, %zu kB; %s: %.3f ms, %zu kB", ours.ms, ours.bytes / 1000, peer->name,
                peer->ms, peer->bytes / 1000),
           peer->ms / ours.ms, "x faster", (struct target){AT_LEAST, must, aim});
}

int main(int argc, char **argv)
{
    static struct result peers[256];
    corpus_choose(argc, argv);
    if (!section("nvcomp"))
        return 0;
    struct album album = album_of_desktops(COPIES);
    uint8_t *memory_dev = upload(&album, 4);
    struct result rle = time_ours(&album, memory_dev, TILECAST_OUTPUT_STREAM);
    struct result png = time_ours(&album, memory_dev, TILECAST_OUTPUT_PNG);
    int count = time_peers(&album, peers);
    compare("RLE, against the best at no more bytes", rle, best_within(peers, count, rle.bytes), 1,
            2);
    compare("PNG, against the best at no more bytes", png, best_within(peers, count, png.bytes), 1,
            2);
    compare("RLE, against the fastest", rle, best_within(peers, count, SIZE_MAX), 0, 0);
    must_cuda(cudaFree(memory_dev));
    album_free(&album);
    return 0;
}
