/* The host's side of a stream: its memory, and the pictures in flight. */
#include "gpu/coder.cuh"

#include <assert.h>
#include <stdlib.h>

#include "gpu/warps.cuh"

struct result {
    struct section_sizes *sizes_host;
    uint8_t *literals_host;
    cudaEvent_t written;
};

struct coder {
    struct engine *engine;
    struct pixels kept, spare; /* the last picture; and room for the next, if that needs a copy */
    int tile_count;
    struct buffer memory_dev, memory_host;
    struct coder_arrays arrays;
    int *list; /* to send */
    struct result results[CODER_MAX_IN_FLIGHT];
    int in_flight, oldest, waiting;
};

static size_t lay_out_device(struct coder *coder)
{
    struct layout layout = {coder->memory_dev.data};
    struct coder_arrays *arrays = &coder->arrays;
    size_t tiles = coder->tile_count;
    layout.place(&arrays->state, 1);
    layout.place(&arrays->changed, tiles);
    layout.place(&arrays->list, tiles);
    layout.place(&arrays->anchors, motion_table_slots(coder->tile_count));
    layout.place(&arrays->tile_sizes, tiles);
    layout.place(&arrays->records, tiles * TILE_RECORD_BYTES + COPY_SPARE_BYTES);
    layout.place(&arrays->runs, tiles * TILE_MAX_RUNS_BYTES + COPY_SPARE_BYTES);
    return layout.size;
}

static size_t lay_out_host(struct coder *coder)
{
    struct layout layout = {coder->memory_host.data};
    size_t tiles = coder->tile_count;
    for (int i = 0; i < coder->in_flight; i++) {
        uint8_t *front;
        layout.place(&coder->results[i].sizes_host, 1);
        layout.place(&front,
                     CODED_HEADROOM_BYTES + tiles * (TILE_RECORD_BYTES + TILE_MAX_RUNS_BYTES));
        layout.place(&coder->results[i].literals_host, tiles * TILE_MAX_LITERALS_BYTES);
    }
    return layout.size;
}

static int allocate(struct coder *coder, int width, int height, struct error *err)
{
    on_device scope(coder->engine);
    cuda_engine *cuda = scope.cuda;
    TRY(cuda_picture_new(coder->engine, &coder->kept, width, height, err));
    coder->tile_count = tiles_across(width) * tiles_across(height);
    coder->list = static_cast<int *>(calloc(coder->tile_count, sizeof *coder->list));
    if (!coder->list)
        return error_no_memory(err);
    coder->memory_host.on_host = true;
    TRY(buffer_reserve(cuda, &coder->memory_dev, lay_out_device(coder), err));
    TRY(buffer_reserve(cuda, &coder->memory_host, lay_out_host(coder), err));
    lay_out_host(coder);
    TRY_CUDA(cudaMemsetAsync(coder->memory_dev.data, 0, lay_out_device(coder), cuda->work));
    for (int i = 0; i < coder->in_flight; i++)
        TRY_CUDA(cudaEventCreateWithFlags(&coder->results[i].written, cudaEventDisableTiming));
    return 0;
}

int cuda_coder_new(struct engine *engine, struct coder **out, int width, int height, int in_flight,
                   struct error *err)
{
    struct coder *coder = static_cast<struct coder *>(calloc(1, sizeof *coder));
    if (!coder)
        return error_no_memory(err);
    coder->engine = engine;
    coder->in_flight = in_flight;
    int status = allocate(coder, width, height, err);
    if (status < 0) {
        cuda_coder_free(coder);
        return status;
    }
    *out = coder;
    return 0;
}

void cuda_coder_free(struct coder *coder)
{
    if (!coder)
        return;
    on_device scope(coder->engine);
    cudaStreamSynchronize(scope.cuda->work);
    for (const struct result &result : coder->results) {
        if (result.written)
            cudaEventDestroy(result.written);
    }
    buffer_free(&coder->memory_host);
    buffer_free(&coder->memory_dev);
    cuda_picture_free(coder->engine, &coder->spare);
    cuda_picture_free(coder->engine, &coder->kept);
    free(coder->list);
    free(coder);
}

static int code_tiles(cuda_engine *cuda, struct coder *coder, tiles_job job, struct error *err)
{
    assert(coder->waiting < coder->in_flight);
    struct result *result = &coder->results[(coder->oldest + coder->waiting) % coder->in_flight];
    job.arrays = coder->arrays;
    job.literals_host = result->literals_host;
    job.sizes_host = result->sizes_host;
    TRY(launch_tile_coding(cuda, job, err));
    TRY_CUDA(cudaEventRecord(result->written, cuda->work));
    coder->waiting++;
    return 0;
}

/* An engine picture is coded where it lies, and kept afterwards. Any other is first copied, so that
 * its owner can soon have it back. */
static int code_changes(cuda_engine *cuda, struct coder *coder, const struct pixels &from,
                        bool in_place, struct error *err)
{
    if (!in_place && !coder->spare.data)
        TRY(cuda_picture_new(coder->engine, &coder->spare, from.width, from.height, err));
    change_job search = {coder->arrays, from, in_place ? from : coder->spare, coder->kept};
    TRY(launch_change_search(cuda, search, err));
    tiles_job job = {.now = search.now,
                     .old = search.old,
                     .choice = TILES_CHANGED,
                     .most_tiles = coder->tile_count};
    TRY(code_tiles(cuda, coder, job, err));
    if (in_place)
        return launch_keeping(cuda, search, err);
    coder->kept = search.now;
    coder->spare = search.old;
    return 0;
}

/* Comparing every tile costs a GPU less than being told which to skip, so `suspect` is unused. */
int cuda_coder_submit(struct coder *coder, const struct coder_input *input, struct error *err)
{
    on_device scope(coder->engine);
    struct pixels from = input->pixels;
    TRY(stage_pixels(scope.cuda, &from, nullptr, err));
    tiles_job key = {.now = from, .copy = coder->kept, .most_tiles = coder->tile_count};
    TRY(input->key ? code_tiles(scope.cuda, coder, key, err)
                   : code_changes(scope.cuda, coder, from, input->is_whole_picture, err));
    return end_staging(scope.cuda, err);
}

int cuda_coder_submit_kept(struct coder *coder, const struct tile_set *tiles, struct error *err)
{
    on_device scope(coder->engine);
    cuda_engine *cuda = scope.cuda;
    tiles_job job = {.now = coder->kept, .most_tiles = coder->tile_count};
    if (tiles) {
        job = {.now = coder->kept, .choice = TILES_SENT};
        for (int tile = 0; tile < tiles->count; tile++) {
            if (tiles->marks[tile])
                coder->list[job.most_tiles++] = tile;
        }
        TRY_CUDA(cudaMemcpyAsync(coder->arrays.list, coder->list, job.most_tiles * sizeof(int),
                                 cudaMemcpyHostToDevice, cuda->work));
    }
    return code_tiles(cuda, coder, job, err);
}

int cuda_coder_collect(struct coder *coder, struct coded_tiles *out, struct error *err)
{
    on_device scope(coder->engine);
    assert(coder->waiting > 0);
    const struct result *result = &coder->results[coder->oldest];
    coder->oldest = (coder->oldest + 1) % coder->in_flight;
    coder->waiting--;
    TRY(wait_for_event(scope.cuda, result->written, err));
    struct section_sizes sizes = *result->sizes_host;
    size_t front_bytes = (size_t)sizes.tile_count * TILE_RECORD_BYTES + sizes.runs_bytes;
    *out = {result->literals_host - front_bytes, (size_t)sizes.tile_count, (size_t)sizes.runs_bytes,
            (size_t)sizes.literals_bytes};
    coder->engine->readback_bytes += sizeof sizes + front_bytes + sizes.literals_bytes;
    return 0;
}
