/* Copies, scales and grays pictures, draws the cursor, and converts YUV. */
#include "gpu/cuda_engine.cuh"

#include <string.h>

#include "codec/rules/area.h"
#include "codec/rules/colour.h"

#define COPY_THREAD_ROWS 4
#define SCALE_THREAD_ROWS 16
#define YUV_ROWS_PER_THREAD 4
#define STRIP_BYTES (4 << 20)

struct draw_job {
    struct pixels to, from;
    struct area_axis across, down;
    bool gray;
    const uint8_t *wanted_dev; /* or NULL */
    uint8_t *changed_host;     /* or NULL. Only the changed tiles are written. */
};

static __device__ uint32_t area_average(const draw_job &job, int x, int y)
{
    int top = area_first(job.down, y), bottom = area_end(job.down, y);
    uint32_t sums[3] = {};
    for (int column = area_first(job.across, x), end = area_end(job.across, x); column < end;
         column++) {
        uint32_t column_sums[3] = {};
        for (int row = top; row < bottom; row++) {
            uint32_t pixel = __ldg(pixels_row(&job.from, row) + column);
            uint32_t weight = area_weight(job.down, y, row);
            for (int i = 0; i < 3; i++)
                column_sums[i] += weight * (pixel >> 8 * i & 0xff);
        }
        uint32_t weight = area_weight(job.across, x, column);
        for (int i = 0; i < 3; i++)
            sums[i] += weight * area_finish_column(column_sums[i], job.down.reciprocal);
    }
    uint32_t pixel = 0;
    for (int i = 0; i < 3; i++)
        pixel |= area_finish_row(sums[i], job.across.reciprocal) << 8 * i;
    return pixel;
}

/* A block draws one tile, and a thread part of one column. The barrier gathers their verdicts. */
template <int thread_rows, bool scales> static __global__ void draw_tiles(draw_job job)
{
    int tile = blockIdx.y * gridDim.x + blockIdx.x;
    if (job.wanted_dev && !job.wanted_dev[tile])
        return;
    int x = blockIdx.x * TILE_SIDE + threadIdx.x, top = blockIdx.y * TILE_SIDE + threadIdx.y;
    uint32_t drawn[TILE_SIDE / thread_rows], before[TILE_SIDE / thread_rows];
#pragma unroll
    for (int i = 0; i < TILE_SIDE / thread_rows; i++) {
        int y = top + i * thread_rows;
        bool inside = x < job.to.width && y < job.to.height;
        drawn[i] = !inside ? 0 : scales ? area_average(job, x, y) : pixels_row(&job.from, y)[x];
        before[i] = inside && job.changed_host ? pixels_row(&job.to, y)[x] : 0;
    }
    bool differs = false;
#pragma unroll
    for (int i = 0; i < TILE_SIDE / thread_rows; i++) {
        int y = top + i * thread_rows;
        uint32_t pixel = pixel_clean(drawn[i], job.from.order);
        pixel = job.gray ? gray_pixel(luma_of(pixel)) : pixel;
        differs |= pixel != before[i];
        if (x < job.to.width && y < job.to.height)
            pixels_row(&job.to, y)[x] = pixel;
    }
    if (__syncthreads_or(differs) && job.changed_host && threadIdx.x == 0 && threadIdx.y == 0)
        job.changed_host[tile] = 1;
}

static int launch_drawing(cuda_engine *cuda, draw_job job, const struct tile_set *wanted,
                          struct error *err)
{
    dim3 blocks(tiles_across(job.to.width), tiles_across(job.to.height));
    bool scales = !pixels_same_size(&job.from, &job.to);
    TRY(stage_pixels(cuda, &job.from, scales ? nullptr : wanted, err));
    TRY_CUDA(scales ? launch(cuda, draw_tiles<SCALE_THREAD_ROWS, true>, blocks,
                             dim3(TILE_SIDE, SCALE_THREAD_ROWS), job)
                    : launch(cuda, draw_tiles<COPY_THREAD_ROWS, false>, blocks,
                             dim3(TILE_SIDE, COPY_THREAD_ROWS), job));
    return 0;
}

/* So that the device needs no room for a whole second picture. */
static int copy_in_strips(cuda_engine *cuda, draw_job whole, const struct tile_set *wanted,
                          struct error *err)
{
    int columns = tiles_across(whole.to.width);
    int rows = max_int(STRIP_BYTES / (4 * TILE_SIDE * TILE_SIDE * columns), 1) * TILE_SIDE;
    for (int y = 0; y < whole.to.height; y += rows) {
        struct rect strip = {0, y, whole.to.width, min_int(rows, whole.to.height - y)};
        int first = y / TILE_SIDE * columns;
        struct tile_set own = {};
        own.columns = columns;
        own.rows = tiles_across(strip.height);
        own.count = own.rows * columns;
        own.marks = wanted ? wanted->marks + first : nullptr;
        if (wanted && !tile_set_any(&own))
            continue;
        draw_job job = whole;
        job.to = pixels_crop(&whole.to, strip);
        job.from = pixels_crop(&whole.from, strip);
        job.wanted_dev += job.wanted_dev ? first : 0;
        job.changed_host += job.changed_host ? first : 0;
        TRY(launch_drawing(cuda, job, wanted ? &own : nullptr, err));
    }
    return 0;
}

int cuda_draw(struct engine *engine, const struct drawing *drawing, struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    draw_job job = {drawing->to, drawing->from,
                    area_axis_for(drawing->from.width, drawing->to.width),
                    area_axis_for(drawing->from.height, drawing->to.height), drawing->gray};
    int tiles = tiles_across(job.to.width) * tiles_across(job.to.height);
    if (tile_set_marked(drawing->wanted, tiles) < tiles)
        TRY(send_argument(cuda, drawing->wanted->marks, tiles, (const void **)&job.wanted_dev,
                          err));
    if (drawing->changed) {
        TRY(buffer_reserve(cuda, &cuda->reply_host, tiles, err));
        job.changed_host = static_cast<uint8_t *>(memset(cuda->reply_host.data, 0, tiles));
    }
    bool uploads_copy = !job.from.on_device && pixels_same_size(&job.from, &job.to);
    TRY((uploads_copy ? copy_in_strips : launch_drawing)(cuda, job, drawing->wanted, err));
    TRY(end_staging(cuda, err));
    if (!drawing->changed)
        return 0;
    TRY(wait_for_work(cuda, err));
    memcpy(drawing->changed->marks, job.changed_host, tiles);
    engine->readback_bytes += tile_set_marked(drawing->changed, tiles);
    return 0;
}

struct blend_job {
    struct pixels to;
    struct rect place;
    const uint32_t *argb_dev;
};

/* A block draws one row of the cursor. */
static __global__ void blend_rows(blend_job job)
{
    struct rect shown = rect_intersect(job.place, pixels_bounds(&job.to));
    int y = shown.y + blockIdx.x;
    uint32_t *row = pixels_row(&job.to, y);
    for (int x = shown.x + threadIdx.x; x < shown.x + shown.width; x += blockDim.x)
        row[x] = blend_pixel(row[x],
                             job.argb_dev[(y - job.place.y) * job.place.width + x - job.place.x]);
}

int cuda_blend(struct engine *engine, const struct pixels *to, const struct cursor *cursor,
               struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    struct rect shown = rect_intersect(cursor->place, pixels_bounds(to));
    if (rect_is_empty(shown))
        return 0;
    blend_job job = {*to, cursor->place};
    TRY(send_argument(cuda, cursor->argb, (size_t)4 * job.place.width * job.place.height,
                      (const void **)&job.argb_dev, err));
    TRY_CUDA(launch(cuda, blend_rows, shown.height, TILE_SIDE, job));
    return 0;
}

struct yuv_job {
    struct pixels to;
    struct yuv_planes from;
};

/* A thread converts a few pixels of one column. */
static __global__ void convert_yuv(yuv_job job)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, top = blockIdx.y * YUV_ROWS_PER_THREAD;
    if (x >= job.to.width)
        return;
    uint32_t converted[YUV_ROWS_PER_THREAD];
#pragma unroll
    for (int i = 0; i < YUV_ROWS_PER_THREAD; i++) {
        int y = min(top + i, job.to.height - 1);
        struct yuv_row row = yuv_row_of(&job.from, job.from.visible.y + y);
        converted[i] = yuv_row_pixel(&row, job.from.visible.x + x);
    }
#pragma unroll
    for (int i = 0; i < YUV_ROWS_PER_THREAD; i++) {
        if (top + i < job.to.height)
            pixels_row(&job.to, top + i)[x] = converted[i];
    }
}

int cuda_convert_yuv(struct engine *engine, const struct pixels *to, const struct yuv_planes *from,
                     struct error *err)
{
    on_device scope(engine);
    cuda_engine *cuda = scope.cuda;
    yuv_job job = {*to, *from};
    TRY(stage_planes(cuda, &job.from, err));
    const int threads = 256;
    dim3 blocks(divide_up(to->width, threads), divide_up(to->height, YUV_ROWS_PER_THREAD));
    TRY_CUDA(launch(cuda, convert_yuv, blocks, threads, job));
    return end_staging(cuda, err);
}
