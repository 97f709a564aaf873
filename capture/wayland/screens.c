#include "capture/wayland/screens.h"

#define RETRY_US (50 * US_PER_MS)
#define ASLEEP_RETRY_US (500 * US_PER_MS)
#define ASLEEP_AFTER_US US_PER_S

#define EACH_TAP(screens)                                                                          \
    for (__typeof__(&(screens)->taps[0]) each = (screens)->taps;                                   \
         each < (screens)->taps + PANES_MAX; each++)                                               \
        if (each->tap.output_id)

static int follow_outputs(struct screens *screens, const struct outputs *outputs,
                          const struct confinement *confinement, struct error *err)
{
    struct pane panes[PANES_MAX];
    int slots[PANES_MAX], count = outputs_as_panes(outputs, panes, slots);
    int status = count ? mosaic_arrange(&screens->mosaic, panes, count, confinement, err)
                       : error_set(err, FAULT_OFFLINE, "the compositor has no output");
    for (int slot = 0, pane = 0; slot < PANES_MAX; slot++) {
        struct screen_tap *each = &screens->taps[slot];
        const struct output *output = &outputs->slots[slot];
        pane += pane < count && slots[pane] < slot;
        bool shows =
            status >= 0 && pane < count && slots[pane] == slot &&
            !rect_is_empty(rect_intersect(panes[pane].monitor.place, screens->mosaic.area));
        tap_close(&each->tap);
        *each = (struct screen_tap){{&screens->means, output, shows ? output->id : 0}, pane};
        if (shows)
            tap_ask(&each->tap, true);
    }
    if (status >= 0)
        screens->outputs_version = outputs->version;
    screens->is_stale = true;
    return status;
}

/* An output that is switched off either refuses, or does not answer. */
static void tend_tap(struct screens *screens, struct screen_tap *each, int64_t now_us)
{
    struct tap *tap = &each->tap;
    if (tap->state == TAP_READY || (tap->state == TAP_WAITING && !tap->forced)) {
        each->is_asleep = each->is_blacked = false;
        each->owing_us = 0;
        return;
    }
    each->owing_us = each->owing_us ? each->owing_us : now_us;
    each->is_asleep = now_us >= each->owing_us + ASLEEP_AFTER_US;
    int64_t retry_us = tap->asked_us + (each->is_asleep ? ASLEEP_RETRY_US : RETRY_US);
    if (tap->state == TAP_FAILED && now_us >= retry_us)
        tap_ask(tap, true);
    else if (tap->state == TAP_FAILED)
        screens->due_us = earlier_us(screens->due_us, retry_us);
    if (!each->is_asleep)
        screens->due_us = earlier_us(screens->due_us, each->owing_us + ASLEEP_AFTER_US);
}

int screens_tend(struct screens *screens, const struct outputs *outputs,
                 const struct confinement *confinement, struct error *err)
{
    int64_t now_us = clock_now_us();
    screens->due_us = INT64_MAX;
    int status = screens->outputs_version == outputs->version && screens->mosaic.count
                     ? 0
                     : follow_outputs(screens, outputs, confinement, err);
    if (status < 0)
        return status;
    bool any_awake = false, any_at_all = false;
    error_describe(err, "the screen is asleep: the compositor gives no picture of it");
    EACH_TAP (screens) {
        tend_tap(screens, each, now_us);
        any_at_all = true;
        any_awake |= !each->is_asleep;
        if (each->tap.why.text[0])
            *err = each->tap.why;
    }
    return any_awake || !any_at_all ? 0 : FAULT_OFFLINE;
}

void screens_free(struct screens *screens)
{
    for (int i = 0; i < PANES_MAX; i++)
        tap_close(&screens->taps[i].tap);
    mosaic_free(&screens->mosaic);
    *screens = (struct screens){0};
}

static bool has_news(const struct screen_tap *each)
{
    return each->tap.state == TAP_READY || (each->is_asleep && !each->is_blacked);
}

bool screens_have_news(const struct screens *screens)
{
    bool any = screens->is_stale, all = true;
    EACH_TAP (screens) {
        any |= has_news(each);
        all &= has_news(each) || each->is_asleep;
    }
    return screens->is_awaited ? all : any;
}

static void take_frame(struct screens *screens, struct screen_tap *each)
{
    struct tap *tap = &each->tap;
    const struct raw_picture *raw = &tap->buffer.raw;
    if (tap->forced || !tap->damage_count)
        mosaic_paint(&screens->mosaic, each->pane, raw,
                     (struct rect){0, 0, raw->width, raw->height});
    for (int i = 0; !tap->forced && i < tap->damage_count; i++)
        mosaic_paint(&screens->mosaic, each->pane, raw, tap->damage[i]);
    tap_ask(tap, false);
}

int screens_grab(struct screens *screens, enum grab_mode mode, struct frame *out)
{
    if (!screens->is_awaited && mode != GRAB_KNOWN) {
        screens->is_awaited = true;
        EACH_TAP (screens)
            tap_ask(&each->tap, true);
    }
    screens->is_awaited |= screens->is_stale;
    if (screens->is_awaited && !screens_have_news(screens))
        return FAULT_PENDING;
    EACH_TAP (screens) {
        if (each->tap.state == TAP_READY)
            take_frame(screens, each);
        else if (has_news(each))
            mosaic_paint(&screens->mosaic, each->pane, NULL, (struct rect){0});
        each->is_blacked = each->is_asleep;
    }
    bool whole = screens->is_awaited;
    screens->is_awaited = screens->is_stale = false;
    return mosaic_grab(&screens->mosaic, whole, out);
}
