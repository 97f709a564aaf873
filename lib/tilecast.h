/* libtilecast: lossless pictures to a tilecast stream or a PNG, on a GPU or a CPU, and back.
 *
 * A call that can fail returns a negative errno value, and describes the fault in `error` unless
 * that is NULL. Nothing here prints or exits. One thread at a time may use an encoder or a decoder;
 * separate ones are independent. Zero a struct before filling it in: zero is always the default. */
#ifndef TILECAST_H
#define TILECAST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define TILECAST_MAX_IN_FLIGHT 3

struct tilecast_error {
    char message[512];
};

enum tilecast_format {
    TILECAST_BGRX, /* the bytes of a pixel, in memory order; the fourth is ignored */
    TILECAST_RGBA,
};

struct tilecast_picture {
    const void *data;   /* the lowest address, a multiple of 4 */
    size_t pitch_bytes; /* from one row to the next, a multiple of 4; 0 for no padding */
    int width, height;
    enum tilecast_format format;
    bool bottom_up;    /* as OpenGL stores it */
    bool on_device;    /* `data` is a CUDA pointer */
    bool key;          /* code it whole, so that a stream can be started from here */
    void *cuda_stream; /* the cudaStream_t that draws a picture on the device */
    int64_t time_us;   /* when it is shown: 0 or more, from any start */
    uint64_t reserved[4];
};

enum tilecast_engine {
    TILECAST_ENGINE_AUTO, /* CUDA if it starts, else the CPU */
    TILECAST_ENGINE_CUDA,
    TILECAST_ENGINE_CPU,
};

enum tilecast_output {
    TILECAST_OUTPUT_STREAM, /* the results, one after the other, are a stream */
    TILECAST_OUTPUT_PNG,    /* each result is a file */
};

struct tilecast_settings {
    int width, height; /* of the output; a picture of another size is scaled to it by area */
    enum tilecast_output output;
    enum tilecast_engine engine;
    int gpu;     /* the CUDA device */
    int threads; /* on the CPU; 0 for as many as the process may use */
    uint64_t reserved[4];
};

struct tilecast_bytes {
    const uint8_t *data;
    size_t size;
};

struct tilecast_encoder;

int tilecast_encoder_new(struct tilecast_encoder **out, const struct tilecast_settings *settings,
                         struct tilecast_error *error);

/* Waits for pictures in flight, and drops them. NULL is fine. */
void tilecast_encoder_free(struct tilecast_encoder *encoder);

/* "cuda", "avx512", "avx2", "neon" or "scalar". */
const char *tilecast_encoder_engine(const struct tilecast_encoder *encoder);

/* Starts on a picture. Host memory has been read when this returns. Device memory is read after the
 * work now queued on `cuda_stream` and before any queued on it later, and this call does not wait.
 * -EAGAIN: TILECAST_MAX_IN_FLIGHT pictures are waiting to be collected. */
int tilecast_encoder_submit(struct tilecast_encoder *encoder,
                            const struct tilecast_picture *picture, struct tilecast_error *error);

/* Waits for the oldest picture in flight. Its bytes are in host memory, and stay valid until the
 * next submit or collect. -EAGAIN: none is in flight. */
int tilecast_encoder_collect(struct tilecast_encoder *encoder, struct tilecast_bytes *out,
                             struct tilecast_error *error);

enum tilecast_type {
    TILECAST_UINT8,
    TILECAST_FLOAT16, /* a float is clamped to 0..1, and rounded to the nearest of 256 levels */
    TILECAST_BFLOAT16,
    TILECAST_FLOAT32,
    TILECAST_FLOAT64,
};

/* Each may be 0 or negative. */
struct tilecast_strides {
    ptrdiff_t picture_bytes, row_bytes, column_bytes, channel_bytes;
};

/* Pictures in any layout, such as a tensor's. */
struct tilecast_array {
    const void *data; /* the first channel of the first picture's top left pixel */
    int count;        /* of pictures; 0 for one */
    int width, height;
    int channels; /* 1 for gray, 3 for RGB, or 4 for RGBA, not premultiplied */
    enum tilecast_type type;
    bool bgr;         /* blue comes first */
    bool has_strides; /* else it is count x height x width x channels, with no padding */
    bool on_device;   /* `data` is a CUDA pointer */
    int gpu;          /* the CUDA device that it is on */
    struct tilecast_strides strides;
    void *cuda_stream; /* the cudaStream_t that draws it there */
    uint64_t reserved[4];
};

/* A picture shrinks to fit within it, by area. 0 leaves a side unbounded. */
struct tilecast_size {
    int width, height;
    bool exact; /* stretch the picture to it instead */
};

/* It codes an array where that lies: on the CPU, or on one GPU. */
struct tilecast_png_encoder;

/* `threads` is for the CPU: 0 for as many as the process may use. */
int tilecast_png_encoder_new(struct tilecast_png_encoder **out, int threads,
                             struct tilecast_error *error);
void tilecast_png_encoder_free(struct tilecast_png_encoder *encoder);

/* Makes a gray, RGB or RGBA file of each of the array's first pictures, and returns how many. That
 * is at least 1; call it again for the rest of a large batch. `size` may be NULL. The array has
 * been read when this returns. The files stay valid until the next call. */
int tilecast_png_encode(struct tilecast_png_encoder *encoder, const struct tilecast_array *array,
                        const struct tilecast_size *size, const struct tilecast_bytes **files,
                        struct tilecast_error *error);

struct tilecast_decoder;

int tilecast_decoder_new(struct tilecast_decoder **out, struct tilecast_error *error);
void tilecast_decoder_free(struct tilecast_decoder *decoder);

/* Takes a copy of any piece of a stream: plain, gzip, zstd, or an HTML recording. */
int tilecast_decoder_feed(struct tilecast_decoder *decoder, const void *data, size_t size,
                          struct tilecast_error *error);

/* Says that nothing more will be fed. Take the pictures that are left: where a cut recording has
 * another joined to it, they may have waited for this. */
void tilecast_decoder_end(struct tilecast_decoder *decoder);

/* Returns 1 with the next picture, or 0 if it needs more bytes. The picture is top-down BGRX in
 * host memory, and stays valid until the next call of this. -EBADMSG: the stream is corrupt. */
int tilecast_decoder_next(struct tilecast_decoder *decoder, struct tilecast_picture *out,
                          struct tilecast_error *error);

enum tilecast_event_kind {
    TILECAST_EVENT_PICTURE,
    TILECAST_EVENT_MARK,
    TILECAST_EVENT_LOSS, /* the recording says that pictures are missing here */
};

struct tilecast_event {
    enum tilecast_event_kind kind;
    int64_t time_us;  /* of a picture or a mark */
    const char *text; /* of a mark or a loss */
    struct tilecast_picture picture;
};

/* Like tilecast_decoder_next, but it gives marks and losses too. */
int tilecast_decoder_next_event(struct tilecast_decoder *decoder, struct tilecast_event *out,
                                struct tilecast_error *error);

/* Copies the last picture that it gave as height x width x 3 bytes of RGB. */
void tilecast_decoder_read_rgb(const struct tilecast_decoder *decoder, uint8_t *to);

/* Once next has returned 0 at the end of input: whether any recording in it was cut short. */
bool tilecast_decoder_is_cut(const struct tilecast_decoder *decoder);

/* As "0.2.0". */
const char *tilecast_version(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
