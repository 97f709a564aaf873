#include "capture/wayland/output_capture.h"

#define RETRY_US (50 * US_PER_MS)
#define ASLEEP_RETRY_US (500 * US_PER_MS)
#define ASLEEP_AFTER_US US_PER_S

#define EACH_OUTPUT(capture)                                                                       \
    for (__typeof__(&(capture)->slots[0]) each = (capture)->slots;                                 \
         each < (capture)->slots + MONITORS_MAX; each++)                                           \
        if (each->copier.output_id)

static int follow_outputs(struct output_capture *capture, const struct outputs *outputs,
                          const struct confinement *confinement, struct error *err)
{
    struct logical_monitor monitors[MONITORS_MAX];
    int slots[MONITORS_MAX], count = outputs_as_monitors(outputs, monitors, slots);
    int status = count ? screen_image_arrange(&capture->image, monitors, count, confinement, err)
                       : error_set(err, FAULT_OFFLINE, "the compositor has no output");
    for (int slot = 0, monitor = 0; slot < MONITORS_MAX; slot++) {
        struct captured_output *each = &capture->slots[slot];
        const struct wayland_output *output = &outputs->slots[slot];
        monitor += monitor < count && slots[monitor] < slot;
        bool shows =
            status >= 0 && monitor < count && slots[monitor] == slot &&
            !rect_is_empty(rect_intersect(monitors[monitor].physical.place, capture->image.area));
        copier_close(&each->copier);
        *each =
            (struct captured_output){{&capture->protocol, output, shows ? output->id : 0}, monitor};
        if (shows)
            copier_ask(&each->copier, true);
    }
    if (status >= 0)
        capture->outputs_version = outputs->version;
    capture->is_stale = true;
    return status;
}

/* An output that is switched off either refuses, or does not answer. */
static void update_output(struct output_capture *capture, struct captured_output *each,
                          int64_t now_us)
{
    struct copier *copier = &each->copier;
    if (copier->state == COPIER_READY || (copier->state == COPIER_WAITING && !copier->forced)) {
        each->is_asleep = each->is_blacked = false;
        each->late_since_us = 0;
        return;
    }
    each->late_since_us = each->late_since_us ? each->late_since_us : now_us;
    each->is_asleep = now_us >= each->late_since_us + ASLEEP_AFTER_US;
    int64_t retry_us = copier->asked_us + (each->is_asleep ? ASLEEP_RETRY_US : RETRY_US);
    if (copier->state == COPIER_FAILED && now_us >= retry_us)
        copier_ask(copier, true);
    else if (copier->state == COPIER_FAILED)
        capture->due_us = earlier_us(capture->due_us, retry_us);
    if (!each->is_asleep)
        capture->due_us = earlier_us(capture->due_us, each->late_since_us + ASLEEP_AFTER_US);
}

int output_capture_update(struct output_capture *capture, const struct outputs *outputs,
                          const struct confinement *confinement, struct error *err)
{
    int64_t now_us = clock_now_us();
    capture->due_us = INT64_MAX;
    int status = capture->outputs_version == outputs->version && capture->image.count
                     ? 0
                     : follow_outputs(capture, outputs, confinement, err);
    if (status < 0)
        return status;
    bool any_awake = false, any_at_all = false;
    error_describe(err, "the screen is asleep: the compositor gives no picture of it");
    EACH_OUTPUT (capture) {
        update_output(capture, each, now_us);
        any_at_all = true;
        any_awake |= !each->is_asleep;
        if (each->copier.why.text[0])
            *err = each->copier.why;
    }
    return any_awake || !any_at_all ? 0 : FAULT_OFFLINE;
}

void output_capture_free(struct output_capture *capture)
{
    for (int i = 0; i < MONITORS_MAX; i++)
        copier_close(&capture->slots[i].copier);
    screen_image_free(&capture->image);
    *capture = (struct output_capture){0};
}

static bool has_changes(const struct captured_output *each)
{
    return each->copier.state == COPIER_READY || (each->is_asleep && !each->is_blacked);
}

bool output_capture_has_changes(const struct output_capture *capture)
{
    bool any = capture->is_stale, all = true;
    EACH_OUTPUT (capture) {
        any |= has_changes(each);
        all &= has_changes(each) || each->is_asleep;
    }
    return capture->is_awaited ? all : any;
}

static void take_frame(struct output_capture *capture, struct captured_output *each)
{
    struct copier *copier = &each->copier;
    const struct raw_picture *raw = &copier->buffer.raw;
    if (copier->forced || !copier->damage_count)
        screen_image_paint(&capture->image, each->monitor, raw,
                           (struct rect){0, 0, raw->width, raw->height});
    for (int i = 0; !copier->forced && i < copier->damage_count; i++)
        screen_image_paint(&capture->image, each->monitor, raw, copier->damage[i]);
    copier_ask(copier, false);
}

int output_capture_grab(struct output_capture *capture, enum grab_mode mode, struct frame *out)
{
    if (!capture->is_awaited && mode != GRAB_KNOWN) {
        capture->is_awaited = true;
        EACH_OUTPUT (capture)
            copier_ask(&each->copier, true);
    }
    capture->is_awaited |= capture->is_stale;
    if (capture->is_awaited && !output_capture_has_changes(capture))
        return FAULT_PENDING;
    EACH_OUTPUT (capture) {
        if (each->copier.state == COPIER_READY)
            take_frame(capture, each);
        else if (has_changes(each))
            screen_image_paint(&capture->image, each->monitor, NULL, (struct rect){0});
        each->is_blacked = each->is_asleep;
    }
    bool whole = capture->is_awaited;
    capture->is_awaited = capture->is_stale = false;
    return screen_image_grab(&capture->image, whole, out);
}
