#include "server/feeds/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/feeds/feed.h"

/* By then most programs have responded to a batch. */
#define PROMISE_US US_PER_S

/* A clip may start anywhere, and then lacks the pictures from before. */
#define SHARING_US US_PER_S

/* A set of enum step_reader. Nobody could fetch the replay's steps without control. */
static unsigned readers_of(const struct feed *feed)
{
    if (!feed->view)
        return 0;
    bool has_replay = feed->replay && feed->feeds->scene->settings->control;
    return channel_summarize(feed->channel).step_readers | (has_replay ? STEPS_PATCHED : 0);
}

bool timeline_is_recorded(const struct feeds *feeds)
{
    for (const struct feed *feed = feeds->list; feed; feed = feed->next) {
        if (readers_of(feed))
            return true;
    }
    return false;
}

/* Frees `written`, which holds a message unless `status` is an error. */
static int publish(struct feed *feed, int status, struct bytes *written, int64_t time_us,
                   struct step_audience audience, struct error *err)
{
    feed->stamped_us = time_us = later_us(time_us, feed->stamped_us);
    struct packet *packet = packet_of_written(&feed->feeds->packer, status, written, time_us, err);
    if (!packet)
        return status < 0 ? status : FAULT_NO_MEMORY;
    feed->kind->add_step_part(feed, packet, audience);
    packet_unref(&packet);
    return 0;
}

static void publish_picture(struct feed *feed, int64_t number, const struct step_view *view,
                            struct step_audience audience)
{
    struct bytes written = {0};
    struct error err;
    int status =
        step_coder_write(&written, number, view, audience.needs_position ? feed->view : NULL, &err);
    if (publish(feed, status, &written, clock_now_us(), audience, &err) < 0)
        scene_blames_engine(feed->feeds->scene, &err);
}

static bool has_picture(const struct step_view *view)
{
    return view->shared->status == 0 && view->shared->surface.picture.data && view->geometry.width;
}

/* Whoever records a window or a crop, and passes that on, must not give away the rest. */
static bool may_show(const struct feed *feed, const struct step_view *view)
{
    const struct shared_surface *own = feed->view->shared;
    struct rect shown = feed->view->view.geometry.source;
    if (own->window != SOURCE_ROOT)
        return own == view->shared && rect_contains(shown, view->geometry.source);
    struct rect place = view->shared->place;
    return rect_equal(shown, pixels_bounds(&own->surface.picture)) ||
           rect_contains(shown, rect_moved(view->geometry.source, place.x, place.y));
}

static void add_picture_as(struct feeds *feeds, int64_t number, const struct step_view *view)
{
    for (struct feed *feed = feeds->list; feed && !feeds->scene->engine->broken;
         feed = feed->next) {
        unsigned readers = readers_of(feed) & (STEPS_PATCHED | STEPS_WHOLE);
        /* This also brings the view's geometry up to date. */
        bool is_current = readers && feed_show_present(feed);
        if (!readers || !may_show(feed, view))
            continue;
        if (readers & STEPS_PATCHED && is_current) {
            publish_picture(feed, number, view, (struct step_audience){STEPS_PATCHED, true});
            readers &= ~STEPS_PATCHED;
        }
        if (readers && !feeds->scene->engine->broken)
            publish_picture(feed, number, view, (struct step_audience){readers});
    }
    struct timeline *timeline = &feeds->timeline;
    timeline->latest.number = number;
    timeline->latest.time_us = clock_now_us();
    timeline->latest.seq = view->shared->surface.seq;
    timeline->latest.view = *view;
}

static bool is_latest(const struct timeline *timeline, const struct step_view *view)
{
    const struct view_geometry *latest = &timeline->latest.view.geometry, *own = &view->geometry;
    return timeline->latest.number && timeline->latest.seq == view->shared->surface.seq &&
           clock_now_us() < timeline->latest.time_us + SHARING_US &&
           rect_equal(latest->source, own->source) && latest->width == own->width &&
           latest->height == own->height && timeline->latest.view.gray == view->gray;
}

int64_t timeline_add_picture(struct feeds *feeds, const struct step_view *view)
{
    struct timeline *timeline = &feeds->timeline;
    if (!has_picture(view))
        return 0;
    if (!is_latest(timeline, view))
        add_picture_as(feeds, ++timeline->picture_count, view);
    return timeline->latest.number;
}

static void keep_promise(struct feeds *feeds)
{
    struct timeline *timeline = &feeds->timeline;
    if (timeline->promised.number && has_picture(&timeline->promised.view))
        add_picture_as(feeds, timeline->promised.number, &timeline->promised.view);
    timeline->promised.number = 0;
}

int64_t timeline_promise_picture(struct feeds *feeds, const struct step_view *view)
{
    struct timeline *timeline = &feeds->timeline;
    keep_promise(feeds);
    timeline->promised.view = *view;
    timeline->promised.due_us = clock_now_us() + PROMISE_US;
    scheduler_wake_at(feeds->scene->scheduler, timeline->promised.due_us);
    return timeline->promised.number = ++timeline->picture_count;
}

static int publish_text(struct feed *feed, enum message_type type, int64_t time_us,
                        const char *json, struct error *err)
{
    struct bytes written = {0};
    int status =
        json ? message_annotation(&written, type, clock_date_us(time_us), json, strlen(json), err)
             : error_no_memory(err);
    return publish(feed, status, &written, type == MESSAGE_STEP ? clock_now_us() : time_us,
                   (struct step_audience){STEPS_ANY}, err);
}

/* Where that part of the screen lies in the feed's picture. */
static struct rect area_of(const struct feed *feed, struct rect source)
{
    const struct view_geometry *geometry = &feed->view->view.geometry;
    struct rect shown = shared_view_source(feed->view);
    if (rect_is_empty(shown))
        return source;
    double across = (double)geometry->width / shown.width,
           down = (double)geometry->height / shown.height;
    return (struct rect){(int)lround((source.x - shown.x) * across),
                         (int)lround((source.y - shown.y) * down),
                         (int)lround(source.width * across), (int)lround(source.height * down)};
}

void timeline_add_step(struct feeds *feeds, int64_t began_us, json_t *step, struct rect source)
{
    if (json_integer_value(json_object_get(step, "after")) != feeds->timeline.promised.number)
        keep_promise(feeds);
    for (struct feed *feed = feeds->list; feed; feed = feed->next) {
        if (!readers_of(feed))
            continue;
        struct rect area = area_of(feed, source);
        json_object_del(step, "area");
        if (!rect_is_empty(source) && !rect_equal(area, source))
            json_object_set_new(step, "area",
                                json_pack("[iiii]", area.x, area.y, area.width, area.height));
        char *text = json_dumps(step, JSON_COMPACT);
        publish_text(feed, MESSAGE_STEP, began_us, text, &(struct error){0});
        free(text);
    }
    json_decref(step);
}

int timeline_add_event_text(struct feeds *feeds, int64_t time_us, const char *event,
                            struct error *err)
{
    int status = 0;
    for (struct feed *feed = feeds->list; feed && status == 0; feed = feed->next) {
        if (readers_of(feed))
            status = publish_text(feed, MESSAGE_EVENT, time_us, event, err);
    }
    return status;
}

void timeline_add_event(struct feeds *feeds, json_t *event)
{
    char *text = json_dumps(event, JSON_COMPACT);
    timeline_add_event_text(feeds, clock_now_us(), text, &(struct error){0});
    free(text);
    json_decref(event);
}

static void add_window_events(struct feeds *feeds, bool at_once)
{
    struct window_watch *watch = &feeds->timeline.windows;
    if (!timeline_is_recorded(feeds)) {
        window_watch_reset(watch);
        return;
    }
    json_t *events = window_watch_check(watch, feeds->scene, at_once);
    for (size_t i = 0; i < json_array_size(events); i++)
        timeline_add_event(feeds, json_incref(json_array_get(events, i)));
    json_decref(events);
}

void timeline_catch_up(struct feeds *feeds)
{
    add_window_events(feeds, true);
    keep_promise(feeds);
}

void timeline_forget_pictures(struct feeds *feeds)
{
    feeds->timeline.latest.number = 0;
}

void timeline_run(struct feeds *feeds)
{
    add_window_events(feeds, false);
    const struct timeline *timeline = &feeds->timeline;
    if (timeline->promised.number &&
        scheduler_is_due(feeds->scene->scheduler, timeline->promised.due_us) &&
        surfaces_freshen(feeds->scene->root, timeline->promised.due_us))
        keep_promise(feeds);
}
