#include "capture/x11/saver.h"

#include <stdlib.h>
#include <xcb/dpms.h>
#include <xcb/screensaver.h>

/* No event tells of DPMS, but it turns the saver on too, so it is polled only then. */
#define DPMS_INTERVAL_US US_PER_S

void saver_watch(struct saver *saver, struct link *link)
{
    *saver = (struct saver){.due_us = link->has.saver ? 0 : INT64_MAX};
    if (link->has.saver)
        xcb_screensaver_select_input(link->xcb, link->screen->root,
                                     XCB_SCREENSAVER_EVENT_NOTIFY_MASK);
}

static bool saver_is_on(struct link *link)
{
    xcb_screensaver_query_info_reply_t *info =
        link_reply(link, xcb_screensaver_query_info(link->xcb, link->screen->root).sequence);
    bool on = info && info->state == XCB_SCREENSAVER_STATE_ON;
    free(info);
    return on;
}

static bool monitors_are_off(struct link *link)
{
    xcb_dpms_info_reply_t *info = link_reply(link, xcb_dpms_info(link->xcb).sequence);
    bool off = info && info->state && info->power_level != XCB_DPMS_DPMS_MODE_ON;
    free(info);
    return off;
}

void saver_update(struct saver *saver, struct link *link)
{
    if (clock_now_us() < saver->due_us)
        return;
    saver->cause = link->has.dpms && monitors_are_off(link) ? "DPMS"
                   : saver_is_on(link)                      ? "screen saver"
                                                            : NULL;
    if (link_is_up(link))
        saver->due_us =
            saver->cause && link->has.dpms ? clock_now_us() + DPMS_INTERVAL_US : INT64_MAX;
}
