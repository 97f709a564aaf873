/* One format of file or pipe. A frame is first read, which tells its time, and then shown when that
 * time has come. Until then the picture before it stays as it is. */
#pragma once

#include "capture/video/annotations.h"
#include "capture/video/frame_pair.h"
#include "capture/video/input.h"

/* The first member of each format's own struct, which starts zeroed. */
struct reader {
    const struct video_format *format;
    struct input input;
    struct frame_pair frames;
    double fps;            /* a format that has its own sets it */
    int64_t frame_index;   /* of the frame that is being read */
    int64_t overdue_index; /* the frames before this one are too late to be worth showing */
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
    int (*start)(struct reader *reader, const char **path, struct error *err);

    /* Returns 1 with a frame, 0 at the end, or FAULT_PENDING to go on once there is more input. */
    int (*read)(struct reader *reader, struct error *err);

    /* Returns 1 with a new picture, or 0 if it skipped the frame. */
    int (*show)(struct reader *reader, struct error *err);

    /* May be NULL. */
    void (*finish)(struct reader *reader);
};

extern const struct video_format raw_format, image_format, y4m_format, mjpeg_format, stream_format;

/* Opens what options->spec names. The options must outlive it. */
int reader_open(struct reader **out, const struct source_options *options, struct error *err);
void reader_close(struct reader *reader);

/* Another format, whose files start as this input does; or NULL. */
const struct video_format *reader_better_format(const struct reader *reader);
