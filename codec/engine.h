/* An engine does all pixel work, on the CPU or on a GPU. One thread at a time uses it.
 *
 * An "engine picture" is one from picture_new, or a crop of one. "Any pixels" also includes host
 * memory, in either order; it has been read by the time the call returns. All engines give the same
 * pixels, figures and stream bytes. Only PNG bytes differ. */
#pragma once

#include "base/pixels.h"
#include "base/tiles.h"

struct engine;
struct coder;
struct needle;
struct fence;

struct drawing {
    struct pixels to;              /* an engine picture */
    struct pixels from;            /* any pixels; scaled by area if its size differs */
    bool gray;                     /* after scaling */
    const struct tile_set *wanted; /* the tiles of `to` to draw; NULL for all */
    struct tile_set *changed;      /* or NULL. Receives the tiles whose pixels are now different. */
};

/* What a conversion does to the colours of a pixel that has alpha. */
enum alpha_use {
    ALPHA_COPY,
    ALPHA_PREMULTIPLY,
    ALPHA_UNPREMULTIPLY,
};

/* The body of a picture message (docs/format.md): three sections, one after the other. */
struct coded_tiles {
    uint8_t *data; /* the CODED_HEADROOM_BYTES before it are free, for the message's head */
    size_t tile_count, runs_bytes, literals_bytes;
};

#define CODED_HEADROOM_BYTES 64
#define CODER_MAX_IN_FLIGHT 3

struct coder_input {
    struct pixels pixels;           /* any pixels of the coder's size */
    bool key;                       /* code every tile, with no use of the previous picture */
    const struct tile_set *suspect; /* or NULL. All other tiles MUST equal the previous picture. */
    bool is_whole_picture; /* from picture_new, and no crop. A coder then needs one copy less. */
};

/* Whether a packed coder unpacks all of its picture for such an input, and not just a part. */
static inline bool coder_unpacks_all(const struct tile_set *suspect)
{
    return !suspect || 4 * tile_set_marked(suspect, suspect->count) >= suspect->count;
}

#define PNG_BAND_ROWS 32
#define PNG_MAX_BANDS (PICTURE_MAX_SIDE / PNG_BAND_ROWS + 1)

enum png_samples {
    PNG_SAMPLES_RGB,
    PNG_SAMPLES_BLUE, /* one byte a pixel: a gray level or a palette index */
    PNG_SAMPLES_RGBA, /* the fourth byte is alpha */
};

struct deflate_request {
    struct pixels pixels; /* any pixels */
    /* Of an engine picture, so many of that size lie one below the other. Their bands are numbered
     * on from each to the next, and are at most PNG_MAX_BANDS in all. */
    int count;
    enum png_samples samples;
    const uint8_t *wanted; /* a flag for each band; NULL for all */
};

#define PNG_CHUNK_FRAME_BYTES 12
#define PNG_FILE_FRAME_BYTES 128 /* all but the bands' chunks */
#define PNG_EMPTY_IDAT_CRC 0x35af061eU

/* Deflate blocks for some rows: byte-aligned, not final, with no match into another band.
 *
 * Those of one call lie in order, a chunk's frame apart, and a file's frame is free before and
 * after those of each picture. So they can become files where they lie. */
struct deflated_band {
    uint8_t *data;
    size_t size;
    uint32_t crc;         /* as an IDAT chunk */
    uint32_t adler;       /* of the filtered rows */
    bool reads_row_above; /* the last of the band before */
};

enum diff_mode {
    DIFF_ABSOLUTE,
    DIFF_SUBTRACT,  /* picture minus baseline, saturating */
    DIFF_HIGHLIGHT, /* changed pixels in red, over the picture in pale gray */
};

struct diff_request {
    struct pixels picture, baseline; /* engine pictures of one size */
    int threshold;                   /* a pixel has changed if a channel differs by more */
    enum diff_mode mode;
    const struct pixels *to; /* or NULL: an engine picture for the difference, even the baseline */
    /* Or NULL: an engine picture of that size. Where it is not black, the two count as equal. */
    const struct pixels *skipped;
};

struct diff_result {
    uint64_t changed_pixels;
    int max_delta;   /* in any channel of any pixel, whatever the threshold */
    struct rect box; /* around the changed pixels; all zero if there are none */
};

/* A grid over the top left corners at which a needle may lie, with the best place in each cell. */
struct cells {
    int width, height; /* of each */
    int columns;
    uint64_t *best; /* in host memory: a rank_of (codec/rules/score.h), or CELL_EMPTY */
};

#define CELL_EMPTY UINT64_MAX

struct find_request {
    struct pixels picture; /* an engine picture */
    const struct needle *needle;
    int max_loss;       /* 0 for equal pixels alone */
    struct rect places; /* top left corners, at which the needle fits */
    struct cells cells; /* each takes a place within max_loss that is better than its own */
    int64_t until_us;
};

struct score_request {
    struct pixels picture; /* an engine picture of the needle's size */
    const struct needle *needle;
    int max_loss;
    /* Another, which becomes black in just the pixels that differ by too much for max_loss. */
    struct pixels forgiven;
};

enum segment {
    SEGMENT_DARK,
    SEGMENT_NEUTRAL,
    SEGMENT_COOL,
    SEGMENT_WARM,
    SEGMENT_COUNT,
};

struct segment_limits {
    int dark_below, neutral_below; /* 0 to 256 */
};

struct histogram {
    uint32_t red[256], green[256], blue[256], luma[256], hsv[256];
    uint32_t segments[SEGMENT_COUNT];
};

struct engine_ops {
    void (*close)(struct engine *engine);

    /* Black, in BGRX order. picture_free clears the description, and ignores a cleared one. */
    int (*picture_new)(struct engine *engine, struct pixels *out, int width, int height,
                       struct error *err);
    void (*picture_free)(struct engine *engine, struct pixels *picture);
    /* Copies an engine picture to host pixels of its size. */
    int (*read)(struct engine *engine, const struct pixels *picture, const struct pixels *to,
                struct error *err);
    /* Speeds up reading from host memory that will be used often. Unpin it before it goes. */
    void (*pin)(struct engine *engine, void *memory, size_t size);
    void (*unpin)(struct engine *engine, void *memory);

    int (*draw)(struct engine *engine, const struct drawing *drawing, struct error *err);
    /* Draws the part of the cursor that lies within the engine picture `to`. */
    int (*blend)(struct engine *engine, const struct pixels *to, const struct cursor *cursor,
                 struct error *err);
    /* `to` is an engine picture of the size of from->visible. */
    int (*convert_yuv)(struct engine *engine, const struct pixels *to,
                       const struct yuv_planes *from, struct error *err);
    /* Fills the engine picture `to` with the array's pictures, one below the other. Any alpha goes
     * into the fourth bytes. The array lies where engine pictures do: on the host, or the device.
     */
    int (*convert_array)(struct engine *engine, const struct pixels *to, const struct array *from,
                         enum alpha_use alpha_use, struct error *err);

    /* A coder keeps the previous picture of one stream. Up to `in_flight` inputs may be submitted
     * and not yet collected. Results come in order, and stay valid until the next call on the
     * coder. No tiles means no change. */
    int (*coder_new)(struct engine *engine, struct coder **out, int width, int height,
                     int in_flight, struct error *err);
    void (*coder_free)(struct coder *coder);
    int (*coder_submit)(struct coder *coder, const struct coder_input *input, struct error *err);
    /* Submits tiles (NULL for all) of the kept picture, to be coded with no use of an earlier one.
     */
    int (*coder_submit_kept)(struct coder *coder, const struct tile_set *tiles, struct error *err);
    int (*coder_collect)(struct coder *coder, struct coded_tiles *out, struct error *err);

    /* Codes each wanted band into bands[band]. The bytes stay valid until the next call. */
    int (*deflate_bands)(struct engine *engine, const struct deflate_request *request,
                         struct deflated_band *bands, struct error *err);

    int (*diff)(struct engine *engine, const struct diff_request *request, struct diff_result *out,
                struct error *err);
    /* Goes on after the first `done` places, in raster order, and raises that count. It may stop
     * early, and does soon after until_us. */
    int (*find)(struct engine *engine, const struct find_request *request, int *done,
                struct error *err);
    int (*score)(struct engine *engine, const struct score_request *request, int *loss,
                 struct error *err);
    /* These two take engine pictures. `to` receives each pixel's enum segment in its blue byte. */
    int (*histogram)(struct engine *engine, const struct pixels *picture,
                     struct segment_limits limits, struct histogram *out, struct error *err);
    int (*segment)(struct engine *engine, const struct pixels *picture,
                   struct segment_limits limits, const struct pixels *to, struct error *err);

    /* NULL on the CPU. If the first is true, the second takes sound baseline colour files. It
     * returns 1 if it has filled `to`, which is in host memory, or 0 if it leaves the file to
     * libjpeg. */
    bool (*decodes_jpeg)(struct engine *engine);
    int (*decode_jpeg)(struct engine *engine, const uint8_t *data, size_t size,
                       const struct yuv_planes *to, struct error *err);

    /* NULL on the CPU. Work on device memory from outside goes between these two: it then waits for
     * what is queued on the CUDA stream, and the stream waits until the memory has been read.
     * `first` and `last` are the bytes at its two ends. */
    int (*borrow)(struct engine *engine, const void *first, const void *last, void *cuda_stream,
                  struct error *err);
    int (*give_back)(struct engine *engine, void *cuda_stream, struct error *err);

    /* NULL on the CPU. A fence is passed once the work that was queued before it is done. The first
     * makes one if *fence is NULL. Any thread may call the second, which is true after a failure
     * too. */
    int (*fence_queue)(struct engine *engine, struct fence **fence, struct error *err);
    bool (*fence_is_passed)(struct fence *fence);
    int (*fence_wait)(struct fence *fence, struct error *err);
    void (*fence_free)(struct fence *fence);

    /* NULL on a GPU. These save memory while there is little to do, and later calls take what they
     * need again. The first packs the picture of a coder that has nothing in flight, and the second
     * frees the engine's own buffers. */
    int (*coder_pack)(struct coder *coder, struct error *err);
    void (*trim)(struct engine *engine);
};

struct engine {
    const struct engine_ops *ops;
    const char *name; /* "cuda", "avx512", "avx2", "neon" or "scalar" */
    char device[256]; /* the card's name, or "CPU" */
    uint64_t uploaded_bytes, readback_bytes;
    bool broken; /* the device has failed: all that is left to do is free things and close */
};

static inline bool engine_is_on_gpu(const struct engine *engine)
{
    return engine->ops->borrow;
}

enum cpu_feature {
    CPU_SCALAR = 0,
    CPU_AVX2 = 1,
    CPU_AVX512 = 2,
    CPU_NEON = 4,
    CPU_BEST = CPU_AVX2 | CPU_AVX512 | CPU_NEON,
};

/* Those that this processor has. */
unsigned cpu_features(void);

/* It uses those of the `features` that there are. `threads` is 0 for as many as the process may
 * use. */
int engine_open_cpu(struct engine **out, unsigned features, int threads, struct error *err);

/* In gpu/. FAULT_INVALID: the machine has GPUs, but none of that index. */
int engine_open_cuda(struct engine **out, int gpu, struct error *err);
