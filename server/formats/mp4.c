#include "server/formats/mp4.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "lib/engine_choice.h"
#include "server/formats/canvas.h"
#include "server/formats/ffmpeg.h"
#include "server/formats/matroska.h"

/* H.264's highest level stops a little past 8192x4320. */
#define MAX_WIDTH 8192
#define MAX_HEIGHT 4320

int mp4_plan_init(struct mp4_plan *plan, const char *path, struct error *err)
{
    static const char signature[] = ";FFMETADATA1\n";
    struct output_file *file = &plan->chapters.file;
    int status = output_open_scratch(file, path, err);
    return status < 0 ? status : output_write(file, signature, strlen(signature), err);
}

/* Moves `end_ms` on if it must, because an MP4 cannot hold a chapter of no length. */
static int end_chapter(struct chapters *chapters, int64_t *end_ms, struct error *err)
{
    if (*end_ms <= chapters->start_ms)
        *end_ms = chapters->start_ms + 1;
    char text[sizeof chapters->title + 128];
    int length =
        snprintf(text, sizeof text,
                 "[CHAPTER]\nTIMEBASE=1/1000\nSTART=%" PRId64 "\nEND=%" PRId64 "\ntitle=%s\n",
                 chapters->start_ms, *end_ms, chapters->title);
    return output_write(&chapters->file, text, (size_t)length, err);
}

static void set_title(struct chapters *chapters, const char *title)
{
    char *to = chapters->title;
    for (; *title; title++) {
        if (strchr("=;#\\", *title))
            *to++ = '\\';
        *to++ = (char)((unsigned char)*title < ' ' ? ' ' : *title);
    }
    *to = '\0';
}

static int add_chapter(struct chapters *chapters, int64_t time_ms, const char *title,
                       struct error *err)
{
    if (!chapters->any) /* an MP4's first chapter starts at 0, whatever it is told */
        set_title(chapters, "Start");
    int status = chapters->any || time_ms > 0 ? end_chapter(chapters, &time_ms, err) : 0;
    chapters->any = true;
    chapters->start_ms = time_ms;
    set_title(chapters, title);
    return status;
}

static int64_t nearest_ms(int64_t time_us)
{
    return (time_us + US_PER_MS / 2) / US_PER_MS;
}

int mp4_plan_add(struct mp4_plan *plan, const struct decoded *message, const struct pixels *picture,
                 struct error *err)
{
    int64_t time_ms = nearest_ms(playhead_follow(&plan->playhead, message));
    if (message->kind == DECODED_MARK || message->kind == DECODED_LOSS)
        return add_chapter(&plan->chapters, time_ms, message->text, err);
    if (message->kind == DECODED_PICTURE) {
        plan->picture_count++;
        plan->width = max_int(plan->width, picture->width);
        plan->height = max_int(plan->height, picture->height);
    }
    return 0;
}

struct video {
    struct ffmpeg ffmpeg;
    struct canvas canvas;
    struct playhead playhead;
    int64_t shown_ms; /* since when the canvas holds what it does */
};

static int send_frame(struct video *video, int64_t time_ms, struct error *err)
{
    int status = canvas_read(&video->canvas, err);
    if (status < 0)
        return status;
    return matroska_add(&video->ffmpeg.input, &video->canvas.copy, time_ms, err);
}

/* A frame is held back until its successor is known, which may fall in the same millisecond. */
static int take_change(struct video *video, const struct pixels *picture, int64_t time_ms,
                       struct error *err)
{
    int status = time_ms > video->shown_ms ? send_frame(video, video->shown_ms, err) : 0;
    video->shown_ms = time_ms;
    return status < 0 ? status : canvas_show(&video->canvas, picture, err);
}

static int feed(struct video *video, struct recording_reader *reader, uint64_t picture_count,
                int64_t end_ms, struct error *err)
{
    struct canvas *canvas = &video->canvas;
    int status = matroska_begin(&video->ffmpeg.input, canvas->width, canvas->height, err);
    for (struct decoded message; status >= 0 && reader->picture_count < picture_count;) {
        status = recording_reader_next(reader, &message, err);
        if (status <= 0)
            return status < 0 ? status
                              : error_set(err, FAULT_FAILED, "%s has shrunk", reader->name);
        int64_t time_ms = nearest_ms(playhead_follow(&video->playhead, &message));
        if (message.kind == DECODED_PICTURE && tile_set_any(message.changed))
            status = take_change(video, decoder_picture(reader->decoder), time_ms, err);
    }
    if (status >= 0)
        status = send_frame(video, video->shown_ms, err);
    /* ffmpeg gives the last frame the usual length, so one that stood longer is sent again. */
    if (status >= 0 && end_ms - MATROSKA_FRAME_MS > video->shown_ms)
        status = send_frame(video, end_ms - MATROSKA_FRAME_MS, err);
    return status;
}

static int start_ffmpeg(struct ffmpeg *ffmpeg, const struct mp4_plan *plan, double fps,
                        const struct output_file *output, struct error *err)
{
    const char *encoder, *rate_option;
    int status = ffmpeg_choose_encoder(&encoder, err);
    if (status < 0 || (status = ffmpeg_choose_rate_option(&rate_option, err)) < 0)
        return status;
    char rate[64] = "passthrough -enc_time_base 1/1000", arguments[768];
    if (fps > 0)
        snprintf(rate, sizeof rate, "cfr -r %f", fps);
    /* Browsers play only 4:2:0, and guess at colours that are not named. */
    snprintf(arguments, sizeof arguments,
             "-f matroska -i pipe:0 -f ffmetadata -i /dev/fd/%d -map 0 -map_chapters 1 "
             "-vf scale=out_color_matrix=bt709:out_range=tv,format=yuv420p -color_range tv "
             "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 "
             "-c:v %s %s %s -movflags +faststart -f mp4 -y /dev/fd/%d",
             plan->chapters.file.fd, encoder, rate_option, rate, output->fd);
    return ffmpeg_start(ffmpeg, arguments, plan->chapters.file.fd, output->fd, err);
}

/* 4:2:0 takes no odd side. */
static int video_side(int side, int limit)
{
    return min_int(side + side % 2, limit);
}

int mp4_write(struct mp4_plan *plan, struct recording_reader *reader, double fps,
              struct output_file *output, struct error *err)
{
    struct video video = {.canvas = {.width = video_side(plan->width, MAX_WIDTH),
                                     .height = video_side(plan->height, MAX_HEIGHT)}};
    int64_t end_ms = nearest_ms(plan->playhead.elapsed_us);
    int status = plan->chapters.any ? end_chapter(&plan->chapters, &end_ms, err) : 0;
    lseek(plan->chapters.file.fd, 0, SEEK_SET);
    if (status == 0)
        status = engine_open_cpu(&video.canvas.engine, CPU_BEST, 1, err);
    if (status < 0)
        return status;
    status = start_ffmpeg(&video.ffmpeg, plan, fps, output, err);
    if (status == 0) {
        status = feed(&video, reader, plan->picture_count, end_ms, err);
        status = ffmpeg_finish(&video.ffmpeg, status, err);
    }
    canvas_release(&video.canvas);
    engine_close(video.canvas.engine);
    return status;
}
