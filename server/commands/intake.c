#include "server/commands/intake.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "server/commands/interruption.h"
#include "server/commands/progress.h"

#define IDLE_US US_PER_S

int intake_open(struct intake *intake, const struct settings *settings, bool cursor,
                struct error *err)
{
    *intake = (struct intake){0};
    int status = settings_open_engine(settings, &intake->engine, err);
    if (status < 0)
        return status;
    intake->surface.engine = intake->engine;
    intake->view.surface = &intake->surface;
    intake->view.shape = settings_default_view(settings, cursor).shape;

    intake->interruption_fd = interruption_catch(err);
    if (intake->interruption_fd < 0)
        return intake->interruption_fd;
    struct source_options options = settings_source_options(settings);
    options.cancel_fd = intake->interruption_fd;
    options.accelerator.engine = &intake->engine;
    /* A source confined to a window only goes offline when that closes, and we want to end. */
    intake->window = options.confinement.window;
    if (intake->window) {
        intake->view.shape.crop = options.confinement.crop;
        options.confinement = (struct confinement){0};
    }
    status = source_open(&intake->source, &options, err);
    if (status < 0)
        return status;

    intake->live = strcmp(source_status(intake->source)->kind, "x11") == 0;
    intake->interval_us = intake->live ? (int64_t)(US_PER_S / settings->view.fps) : 0;
    return 0;
}

void intake_close(struct intake *intake)
{
    if (intake->source)
        source_close(intake->source);
    if (intake->engine) {
        view_release(&intake->view);
        surface_release(&intake->surface);
    }
    engine_close(intake->engine);
}

static bool follows_pointer(const struct intake *intake)
{
    return intake->live && intake->view.shape.cursor;
}

/* Returns 1 with the frame's time, or 0 if the source had none. */
static int update_surface(struct intake *intake, int64_t *time_us, struct error *err)
{
    struct frame frame;
    int status = source_grab(intake->source, intake->window, GRAB_KNOWN, &frame, err);
    if (intake->frame_count > 0 && (status == -ENOENT || status == -EAGAIN)) {
        intake->window_closed = status == -ENOENT;
        return 0;
    }
    if (status <= 0)
        return status == -ENOTCONN || status == -ECANCELED ? 0 : status;
    intake->place = frame.place;
    *time_us = frame.time_us;
    status = frame.yuv ? surface_update_yuv(&intake->surface, frame.yuv, err)
                       : surface_update(&intake->surface, &frame.pixels, frame.damage, err);
    return status < 0 ? status : 1;
}

/* Returns 1 if the view shows a new frame, else 0. */
static int grab(struct intake *intake, int64_t now_us, struct error *err)
{
    int64_t time_us = now_us;
    int grabbed = update_surface(intake, &time_us, err);
    if (grabbed < 0 || !intake->surface.picture.data)
        return grabbed;
    struct cursor cursor = {0};
    if (follows_pointer(intake))
        source_cursor(intake->source, &cursor);
    cursor.place = rect_moved(cursor.place, -intake->place.x, -intake->place.y);
    int changed =
        view_refresh(&intake->view, pixels_bounds(&intake->surface.picture), &cursor, err);
    if (changed < 0)
        return changed;
    intake->next_grab_us = now_us + intake->interval_us;
    if (!(intake->live ? changed : grabbed))
        return 0;
    if (intake->frame_count++ == 0)
        intake->first_time_us = time_us;
    intake->time_us = time_us;
    return 1;
}

static bool wants_grab(const struct intake *intake)
{
    return source_status(intake->source)->online &&
           (source_pending(intake->source, intake->window) || follows_pointer(intake));
}

static int64_t earlier(int64_t a_us, int64_t b_us)
{
    return a_us < b_us ? a_us : b_us;
}

static void sleep_until_news(struct intake *intake)
{
    struct source_wakeup wakeup = source_wakeup(intake->source);
    int64_t now_us = clock_now_us();
    int64_t due_us = earlier(wakeup.due_us, (intake->live ? intake->time_us : now_us) + IDLE_US);
    if (wants_grab(intake))
        due_us = earlier(due_us, intake->next_grab_us);
    int64_t wait_us = due_us > now_us ? due_us - now_us : 0;
    struct timespec wait = {wait_us / US_PER_S, wait_us % US_PER_S * 1000};
    struct pollfd watched[] = {{wakeup.fd, POLLIN, 0}, {intake->interruption_fd, POLLIN, 0}};
    ppoll(watched, COUNT_OF(watched), &wait, NULL);
}

static int finish(struct intake *intake, struct error *err)
{
    const struct source_status *source = source_status(intake->source);
    const char *remark = source->error.text;
    progress_erase();
    if (source->skipped_frames > 0)
        log_line("warning: corrupt frames skipped: %" PRIu64, source->skipped_frames);
    if (intake->frame_count == 0 && interruption_came())
        return error_set(err, -ECANCELED, "interrupted before the first picture");
    if (source->failed || intake->frame_count == 0)
        return error_set(err, -EIO, "%s", *remark ? remark : "the source holds no picture");
    if (source->ended && *remark)
        log_line("warning: %s", remark);
    if (intake->live)
        intake->time_us = clock_now_us();
    return INTAKE_END;
}

/* Returns whether the display has just gone offline. */
static bool report_outage(struct intake *intake)
{
    const struct source_status *source = source_status(intake->source);
    if (intake->offline == !source->online)
        return false;
    intake->offline = !source->online;
    progress_erase();
    if (intake->offline)
        log_line("waiting for the source: %s", source->error.text);
    else
        log_line("the source is back");
    return intake->offline;
}

int intake_next(struct intake *intake, struct error *err)
{
    const struct source_status *source = source_status(intake->source);
    while (!interruption_came()) {
        source_poll(intake->source);
        int64_t now_us = clock_now_us();
        if (wants_grab(intake) && now_us >= intake->next_grab_us) {
            int status = grab(intake, now_us, err);
            if (status != 0)
                return status < 0 ? status : INTAKE_FRAME;
        }
        if (source->ended || intake->window_closed ||
            (intake->live && !source->online && intake->frame_count == 0))
            break;
        if (intake->live && intake->frame_count > 0 &&
            (report_outage(intake) || now_us >= intake->time_us + IDLE_US)) {
            intake->time_us = now_us;
            return INTAKE_IDLE;
        }
        sleep_until_news(intake);
    }
    return finish(intake, err);
}

void intake_show_progress(const struct intake *intake, const char *remark)
{
    progress_show("frame %" PRIu64 " at %.1f s, on %s%s", intake->frame_count,
                  (double)(intake->time_us - intake->first_time_us) / US_PER_S,
                  intake->engine->name, remark);
}
