/* One format of file or pipe. A frame is first read, which tells its time, and then shown when that
 * time has come. Until then the picture before it stays as it is. */
#pragma once

#include <sys/types.h>

#include "base/bytes.h"
#include "base/portable.h"
#include "capture/source.h"

/* A file or a pipe, read without ever waiting for it. */
struct input_file {
    const char *name; /* for messages */
    int fd;
    bool is_file;       /* a regular one, which always has its bytes at hand */
    size_t budget;      /* how many reads may follow before the caller gets a turn */
    uint8_t opening[4]; /* its first bytes */
    size_t opening_size;
};

/* Reads on until *filled is `size`, and then returns 1. Otherwise 0 at the end, or FAULT_PENDING if
 * there are no more bytes for now. */
int input_file_fill(struct input_file *input, void *to, size_t size, size_t *filled,
                    struct error *err);

/* Appends some bytes and returns 1. Otherwise like input_file_fill. */
int input_file_append(struct input_file *input, struct bytes *to, struct error *err);

struct frame_memory {
    uint8_t *data; /* whole pages, which a GPU may pin */
    size_t size;
};

/* The memory of the frame that is shown, and of the next one while that is read. Start it as
 * {.accelerator = accelerator}. */
struct frame_pair {
    const struct accelerator *accelerator;
    struct frame_memory shown, next;
};

/* Makes `next` that size. It keeps its bytes only if it was already. */
int frame_pair_prepare(struct frame_pair *pair, size_t size, struct error *err);

/* Returns the bytes that were next. */
uint8_t *frame_pair_swap(struct frame_pair *pair);

void frame_pair_free(struct frame_pair *pair);

/* The first member of each format's own struct, which starts zeroed. */
struct video_reader {
    const struct video_format *format;
    struct input_file input;
    struct frame_pair frames;
    double fps;            /* a format that has its own sets it */
    int64_t frame_index;   /* of the frame that is being read */
    int64_t overdue_index; /* the frames before this one are too late to be worth showing */
    struct logger log;
    struct annotation_listener listener; /* may be zeroed */

    /* What the format tells: */
    int64_t time_us;                /* of the frame that was read, if the format has timestamps */
    struct pixels pixels;           /* the picture that is shown */
    struct yuv_planes yuv;          /* in its place, if `y` is set */
    const struct tile_set *changed; /* by the last frame; NULL for all */
    const char *method;             /* how it was got, if that can differ from frame to frame */
    bool cut_short;                 /* the input ended within a frame, or lacks its end */
    uint64_t skipped_frames;
    struct error why_skipped; /* the last of them */
};

struct video_format {
    const char *kind;
    const char *method;
    const char *signature; /* how its files start, or NULL */
    size_t reader_bytes;
    bool has_timestamps;

    /* May be NULL. Moves `*path` past any parameters of the format's own. */
    int (*start)(struct video_reader *reader, const char **path, struct error *err);

    /* Returns 1 with a frame, 0 at the end, or FAULT_PENDING to go on once there is more input. */
    int (*read)(struct video_reader *reader, struct error *err);

    /* Returns 1 with a new picture, or 0 if it skipped the frame. */
    int (*show)(struct video_reader *reader, struct error *err);

    /* May be NULL. */
    void (*finish)(struct video_reader *reader);
};

extern const struct video_format raw_format, image_format, y4m_format, mjpeg_format, stream_format;

/* Opens what options->spec names. The options must outlive it. */
int reader_open(struct video_reader **out, const struct source_options *options, struct error *err);
void reader_close(struct video_reader *reader);

/* Another format, whose files start as this input does; or NULL. */
const struct video_format *reader_better_format(const struct video_reader *reader);
