#include "server/commands/feed.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "server/commands/interruption.h"
#include "server/commands/progress.h"

#define IDLE_US US_PER_S

int feed_open(struct feed *feed, const struct settings *settings, bool cursor, struct error *err)
{
    *feed = (struct feed){0};
    int status = settings_open_engine(settings, &feed->engine, err);
    if (status < 0)
        return status;
    feed->surface.engine = feed->engine;
    feed->view.surface = &feed->surface;
    feed->view.shape = settings_default_view(settings, cursor).shape;

    feed->interruption_fd = interruption_catch(err);
    if (feed->interruption_fd < 0)
        return feed->interruption_fd;
    struct source_options options = settings_source_options(settings);
    options.cancel_fd = feed->interruption_fd;
    options.accelerator.engine = &feed->engine;
    /* A source confined to a window only goes offline when that closes, and we want to end. */
    feed->window = options.confinement.window;
    if (feed->window) {
        feed->view.shape.crop = options.confinement.crop;
        options.confinement = (struct confinement){0};
    }
    status = source_open(&feed->source, &options, err);
    if (status < 0)
        return status;

    feed->live = strcmp(source_status(feed->source)->kind, "x11") == 0;
    feed->interval_us = feed->live ? (int64_t)(US_PER_S / settings->view.fps) : 0;
    return 0;
}

void feed_close(struct feed *feed)
{
    if (feed->source)
        source_close(feed->source);
    if (feed->engine) {
        view_release(&feed->view);
        surface_release(&feed->surface);
    }
    engine_close(feed->engine);
}

static bool follows_pointer(const struct feed *feed)
{
    return feed->live && feed->view.shape.cursor;
}

/* Returns 1 with the frame's time, or 0 if the source had none. */
static int update_surface(struct feed *feed, int64_t *time_us, struct error *err)
{
    struct frame frame;
    int status = source_grab(feed->source, feed->window, GRAB_KNOWN, &frame, err);
    if (feed->frame_count > 0 && (status == -ENOENT || status == -EAGAIN)) {
        feed->window_closed = status == -ENOENT;
        return 0;
    }
    if (status <= 0)
        return status == -ENOTCONN || status == -ECANCELED ? 0 : status;
    feed->place = frame.place;
    *time_us = frame.time_us;
    status = frame.yuv ? surface_update_yuv(&feed->surface, frame.yuv, err)
                       : surface_update(&feed->surface, &frame.pixels, frame.damage, err);
    return status < 0 ? status : 1;
}

/* Returns 1 if the view shows a new frame, else 0. */
static int grab(struct feed *feed, int64_t now_us, struct error *err)
{
    int64_t time_us = now_us;
    int grabbed = update_surface(feed, &time_us, err);
    if (grabbed < 0 || !feed->surface.picture.data)
        return grabbed;
    struct cursor cursor = {0};
    if (follows_pointer(feed))
        source_cursor(feed->source, &cursor);
    cursor.place = rect_moved(cursor.place, -feed->place.x, -feed->place.y);
    int changed = view_refresh(&feed->view, pixels_bounds(&feed->surface.picture), &cursor, err);
    if (changed < 0)
        return changed;
    feed->next_grab_us = now_us + feed->interval_us;
    if (!(feed->live ? changed : grabbed))
        return 0;
    if (feed->frame_count++ == 0)
        feed->first_time_us = time_us;
    feed->time_us = time_us;
    return 1;
}

static bool wants_grab(const struct feed *feed)
{
    return source_status(feed->source)->online &&
           (source_pending(feed->source, feed->window) || follows_pointer(feed));
}

static int64_t earlier(int64_t a_us, int64_t b_us)
{
    return a_us < b_us ? a_us : b_us;
}

static void sleep_until_news(struct feed *feed)
{
    struct source_wakeup wakeup = source_wakeup(feed->source);
    int64_t now_us = clock_now_us();
    int64_t due_us = earlier(wakeup.due_us, (feed->live ? feed->time_us : now_us) + IDLE_US);
    if (wants_grab(feed))
        due_us = earlier(due_us, feed->next_grab_us);
    int64_t wait_us = due_us > now_us ? due_us - now_us : 0;
    struct timespec wait = {wait_us / US_PER_S, wait_us % US_PER_S * 1000};
    struct pollfd watched[] = {{wakeup.fd, POLLIN, 0}, {feed->interruption_fd, POLLIN, 0}};
    ppoll(watched, COUNT_OF(watched), &wait, NULL);
}

static int finish(struct feed *feed, struct error *err)
{
    const struct source_status *source = source_status(feed->source);
    const char *remark = source->error.text;
    progress_erase();
    if (source->skipped_frames > 0)
        log_line("warning: corrupt frames skipped: %" PRIu64, source->skipped_frames);
    if (feed->frame_count == 0 && interruption_came())
        return error_set(err, -ECANCELED, "interrupted before the first picture");
    if (source->failed || feed->frame_count == 0)
        return error_set(err, -EIO, "%s", *remark ? remark : "the source holds no picture");
    if (source->ended && *remark)
        log_line("warning: %s", remark);
    if (feed->live)
        feed->time_us = clock_now_us();
    return FEED_END;
}

/* Returns whether the display has just gone offline. */
static bool report_outage(struct feed *feed)
{
    const struct source_status *source = source_status(feed->source);
    if (feed->offline == !source->online)
        return false;
    feed->offline = !source->online;
    progress_erase();
    if (feed->offline)
        log_line("waiting for the source: %s", source->error.text);
    else
        log_line("the source is back");
    return feed->offline;
}

int feed_next(struct feed *feed, struct error *err)
{
    const struct source_status *source = source_status(feed->source);
    while (!interruption_came()) {
        source_poll(feed->source);
        int64_t now_us = clock_now_us();
        if (wants_grab(feed) && now_us >= feed->next_grab_us) {
            int status = grab(feed, now_us, err);
            if (status != 0)
                return status < 0 ? status : FEED_FRAME;
        }
        if (source->ended || feed->window_closed ||
            (feed->live && !source->online && feed->frame_count == 0))
            break;
        if (feed->live && feed->frame_count > 0 &&
            (report_outage(feed) || now_us >= feed->time_us + IDLE_US)) {
            feed->time_us = now_us;
            return FEED_IDLE;
        }
        sleep_until_news(feed);
    }
    return finish(feed, err);
}

void feed_show_progress(const struct feed *feed, const char *remark)
{
    progress_show("frame %" PRIu64 " at %.1f s, on %s%s", feed->frame_count,
                  (double)(feed->time_us - feed->first_time_us) / US_PER_S, feed->engine->name,
                  remark);
}
