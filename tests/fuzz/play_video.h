/* Plays bytes as a video file to their end, and looks at the corners of every frame. */
#pragma once

#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/source.h"
#include "codec/rules/colour.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint32_t corner_of(const struct frame *frame, bool last)
{
    struct rect area = frame->yuv ? frame->yuv->visible : pixels_bounds(&frame->pixels);
    assert(area.width == frame->place.width && area.height == frame->place.height);
    int x = area.x + (last ? area.width - 1 : 0), y = area.y + (last ? area.height - 1 : 0);
    if (!frame->yuv)
        return pixels_row(&frame->pixels, y)[x];
    struct yuv_row row = yuv_row_of(frame->yuv, y);
    return yuv_row_pixel(&row, x);
}

static void play_to_end(struct source *source, struct error *err)
{
    const struct source_status *status = source_status(source);
    int64_t last_us = 0;
    for (; !status->ended; source_poll(source)) {
        struct frame frame;
        if (source_grab(source, SOURCE_ROOT, GRAB_KNOWN, &frame, err) <= 0)
            continue;
        assert(frame.time_us >= last_us);
        last_us = frame.time_us;
        volatile uint32_t seen = corner_of(&frame, false) ^ corner_of(&frame, true);
        (void)seen;
    }
    assert(!status->failed || *status->error.text);
}

static void play_video(const char *kind, const uint8_t *data, size_t size)
{
    int fd = memfd_create("video", MFD_CLOEXEC);
    ssize_t written = write(fd, data, size);
    assert(written == (ssize_t)size);
    char spec[64];
    snprintf(spec, sizeof spec, "%s:/proc/self/fd/%d", kind, fd);
    struct source_options options = {.spec = spec, .cancel_fd = -1};
    if (size % 2)
        options.confinement.crop = (struct rect){1, 1, 100, 100};
    struct source *source;
    struct error err = {""};
    if (source_open(&source, &options, &err) == 0) {
        play_to_end(source, &err);
        source_close(source);
    } else {
        assert(*err.text);
    }
    close(fd);
}
