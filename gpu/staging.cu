/* Brings input within reach of the kernels: from host memory, or from another CUDA stream. */
#include "gpu/cuda_engine.cuh"

#include <stdlib.h>

/* The kernels that read the slot in use have all been launched. */
static int release_slot(cuda_engine *cuda, struct error *err)
{
    if (cuda->staged)
        TRY_CUDA(cudaEventRecord(cuda->staging[cuda->staging_turn].read, cuda->work));
    cuda->staged = false;
    return 0;
}

static int take_slot(cuda_engine *cuda, size_t size, uint8_t **out, struct error *err)
{
    TRY(release_slot(cuda, err));
    cuda->staging_turn = (cuda->staging_turn + 1) % STAGING_SLOTS;
    struct staging_slot *slot = &cuda->staging[cuda->staging_turn];
    TRY(buffer_reserve(cuda, &slot->memory, size, err));
    TRY_CUDA(cudaStreamWaitEvent(cuda->upload, slot->read));
    *out = slot->memory.data;
    return 0;
}

static int upload_rows(cuda_engine *cuda, uint8_t *to, size_t to_pitch_bytes, const uint8_t *from,
                       size_t from_pitch_bytes, size_t row_bytes, size_t rows, struct error *err)
{
    cuda->engine.uploaded_bytes += row_bytes * rows;
    if (to_pitch_bytes == row_bytes && from_pitch_bytes == row_bytes)
        TRY_CUDA(cudaMemcpyAsync(to, from, row_bytes * rows, cudaMemcpyHostToDevice, cuda->upload));
    else
        TRY_CUDA(cudaMemcpy2DAsync(to, to_pitch_bytes, from, from_pitch_bytes, row_bytes, rows,
                                   cudaMemcpyHostToDevice, cuda->upload));
    return 0;
}

static int hand_to_kernels(cuda_engine *cuda, struct error *err)
{
    TRY_CUDA(cudaEventRecord(cuda->uploaded, cuda->upload));
    TRY_CUDA(cudaStreamWaitEvent(cuda->work, cuda->uploaded));
    cuda->staged = true;
    return 0;
}

/* The two pictures are stored in the same direction. */
static int upload_part(cuda_engine *cuda, const struct pixels *to, const struct pixels *from,
                       struct rect part, struct error *err)
{
    int lowest = from->pitch_bytes < 0 ? part.y + part.height - 1 : part.y;
    return upload_rows(cuda, (uint8_t *)(pixels_row(to, lowest) + part.x), labs(to->pitch_bytes),
                       (uint8_t *)(pixels_row(from, lowest) + part.x), labs(from->pitch_bytes),
                       (size_t)4 * part.width, part.height, err);
}

/* One copy for each block of neighbouring tile rows, as a copy costs as much as 20 tiles. */
static int upload_tiles(cuda_engine *cuda, const struct pixels *to, const struct pixels *from,
                        const struct tile_set *wanted, struct error *err)
{
    struct rect block = {};
    for (int row = 0; row < wanted->rows; row++) {
        for (int i = row * wanted->columns; i < (row + 1) * wanted->columns; i++) {
            if (wanted->marks[i])
                block = rect_union(block, tile_rect(i, from->width, from->height));
        }
        if (rect_is_empty(block) ||
            (row + 1 < wanted->rows && tile_set_any_in_row(wanted, row + 1)))
            continue;
        TRY(upload_part(cuda, to, from, block, err));
        block = {};
    }
    return 0;
}

int stage_pixels(cuda_engine *cuda, struct pixels *pixels, const struct tile_set *wanted,
                 struct error *err)
{
    if (pixels->on_device)
        return 0;
    struct pixels staged = *pixels;
    staged.on_device = true;
    staged.pitch_bytes = (ptrdiff_t)4 * pixels->width;
    TRY(take_slot(cuda, staged.pitch_bytes * staged.height, &staged.data, err));
    if (pixels->pitch_bytes < 0)
        staged = pixels_flipped(&staged);
    TRY(wanted ? upload_tiles(cuda, &staged, pixels, wanted, err)
               : upload_part(cuda, &staged, pixels, pixels_bounds(pixels), err));
    *pixels = staged;
    return hand_to_kernels(cuda, err);
}

int stage_planes(cuda_engine *cuda, struct yuv_planes *planes, struct error *err)
{
    if (planes->on_device)
        return 0;
    int width = planes->visible.x + planes->visible.width;
    int height = planes->visible.y + planes->visible.height;
    size_t chroma_width = divide_up(width, 1 << planes->chroma_shift_x);
    size_t chroma_height = divide_up(height, 1 << planes->chroma_shift_y);
    uint8_t *at = nullptr;
    TRY(take_slot(cuda, (size_t)width * height + 2 * chroma_width * chroma_height, &at, err));
    TRY(upload_rows(cuda, at, width, planes->y, planes->y_pitch_bytes, width, height, err));
    planes->y = at;
    at += (size_t)width * height;
    for (const uint8_t **plane : {&planes->u, &planes->v}) {
        if (!*plane)
            continue;
        TRY(upload_rows(cuda, at, chroma_width, *plane, planes->chroma_pitch_bytes, chroma_width,
                        chroma_height, err));
        *plane = at;
        at += chroma_width * chroma_height;
    }
    planes->y_pitch_bytes = width;
    planes->chroma_pitch_bytes = chroma_width;
    planes->on_device = true;
    return hand_to_kernels(cuda, err);
}

int end_staging(cuda_engine *cuda, struct error *err)
{
    if (!cuda->staged)
        return 0;
    TRY(release_slot(cuda, err));
    return wait_for_event(cuda, cuda->uploaded, err);
}

/* Memory that cannot be pinned is only slower to read. */
void cuda_pin(struct engine *engine, void *memory, size_t size)
{
    on_device scope(engine);
    if (cudaHostRegister(memory, size, cudaHostRegisterDefault) != cudaSuccess)
        cudaGetLastError();
}

void cuda_unpin(struct engine *engine, void *memory)
{
    on_device scope(engine);
    if (cudaHostUnregister(memory) != cudaSuccess)
        cudaGetLastError();
}

/* A kernel that followed a bad pointer would end all CUDA work in the caller's process. */
static int check_on_device(cuda_engine *cuda, const void *pointer, struct error *err)
{
    cudaPointerAttributes attributes;
    TRY_CUDA(cudaPointerGetAttributes(&attributes, pointer));
    if (attributes.type == cudaMemoryTypeUnregistered)
        return error_set(err, FAULT_INVALID, "the picture is not wholly in CUDA memory");
    if (attributes.type == cudaMemoryTypeDevice && attributes.device != cuda->gpu)
        return error_set(err, FAULT_INVALID,
                         "the picture is on GPU %d, but the encoder is on GPU %d",
                         attributes.device, cuda->gpu);
    return 0;
}

/* Our streams would be drawn into the graph, and our kernels would run only with it. */
static int check_not_capturing(cuda_engine *cuda, cudaStream_t stream, struct error *err)
{
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusActive;
    cudaError_t result = cudaStreamIsCapturing(stream, &capture);
    if (result != cudaErrorStreamCaptureImplicit)
        TRY_CUDA(result);
    if (result != cudaSuccess || capture != cudaStreamCaptureStatusNone)
        return error_set(err, FAULT_INVALID,
                         "a picture cannot be read while a CUDA graph is captured");
    return 0;
}

int cuda_borrow(struct engine *engine, const void *first, const void *last, void *cuda_stream,
                struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    for (const void *end : {first, last})
        TRY(check_on_device(cuda, end, err));
    TRY(check_not_capturing(cuda, static_cast<cudaStream_t>(cuda_stream), err));
    TRY_CUDA(cudaEventRecord(cuda->handover, static_cast<cudaStream_t>(cuda_stream)));
    TRY_CUDA(cudaStreamWaitEvent(cuda->work, cuda->handover));
    cuda->borrowing = true;
    return 0;
}

int end_borrowing(cuda_engine *cuda, struct error *err)
{
    if (cuda->borrowing)
        TRY_CUDA(cudaEventRecord(cuda->handover, cuda->work));
    cuda->borrowing = false;
    return 0;
}

int cuda_give_back(struct engine *engine, void *cuda_stream, struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    TRY(end_borrowing(cuda, err));
    TRY_CUDA(cudaStreamWaitEvent(static_cast<cudaStream_t>(cuda_stream), cuda->handover));
    return 0;
}
