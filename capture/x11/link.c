#include "capture/x11/link.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <xcb/composite.h>
#include <xcb/damage.h>
#include <xcb/dpms.h>
#include <xcb/randr.h>
#include <xcb/screensaver.h>
#include <xcb/shape.h>
#include <xcb/shm.h>
#include <xcb/xcbext.h>
#include <xcb/xfixes.h>

#include "base/portable.h"

#define AT_LEAST(reply, major, minor)                                                              \
    ((reply) && ((reply)->major_version > (major) ||                                               \
                 ((reply)->major_version == (major) && (reply)->minor_version + 1 > (minor))))

bool link_is_lost(const struct link *link)
{
    return xcb_connection_has_error(link->xcb);
}

bool link_is_up(const struct link *link)
{
    return link->xcb && !link->silent && !link_is_lost(link);
}

void link_flush(struct link *link)
{
    watchdog_cross(&link->watchdog);
    xcb_flush(link->xcb);
    watchdog_cross(&link->watchdog);
}

bool link_wait(struct link *link, int64_t until_us)
{
    struct pollfd fds[] = {{.fd = xcb_get_file_descriptor(link->xcb), .events = POLLIN},
                           {.fd = link->cancel_fd, .events = POLLIN}};
    for (;;) {
        int64_t left_ms = (until_us - clock_now_us() + US_PER_MS - 1) / US_PER_MS;
        if (poll(fds, COUNT_OF(fds), max_int((int)left_ms, 0)) >= 0 || errno != EINTR)
            break;
    }
    link->cancelled = fds[1].revents;
    return fds[0].revents;
}

static bool is_answered(struct link *link, unsigned sequence, void **reply, int *refusal)
{
    xcb_generic_error_t *error = NULL;
    watchdog_cross(&link->watchdog);
    bool answered = xcb_poll_for_reply(link->xcb, sequence, reply, &error);
    watchdog_cross(&link->watchdog);
    *refusal = error ? error->error_code : 0;
    free(error);
    return answered;
}

/* Returns 0, the code of an X error, or FAULT_OFFLINE. */
static int await(struct link *link, unsigned sequence, void **reply)
{
    link_flush(link);
    while (link_is_up(link)) {
        int refusal;
        if (is_answered(link, sequence, reply, &refusal))
            return link_is_lost(link) ? FAULT_OFFLINE : refusal;
        if (!link_wait(link, clock_now_us() + LINK_PATIENCE_US)) {
            link->silent = true;
            link->roll_call = xcb_get_input_focus(link->xcb).sequence;
            link_flush(link);
        }
    }
    xcb_discard_reply(link->xcb, sequence);
    return FAULT_OFFLINE;
}

void *link_reply(struct link *link, unsigned sequence)
{
    void *reply = NULL;
    await(link, sequence, &reply);
    return reply;
}

int link_refusal(struct link *link, unsigned sequence)
{
    void *reply = NULL;
    int outcome = await(link, sequence, &reply);
    free(reply);
    return max_int(outcome, 0);
}

xcb_atom_t link_atom(struct link *link, const char *name, bool create)
{
    xcb_intern_atom_reply_t *reply =
        link_reply(link, xcb_intern_atom(link->xcb, !create, strlen(name), name).sequence);
    xcb_atom_t atom = reply ? reply->atom : XCB_NONE;
    free(reply);
    return atom;
}

void link_sync(struct link *link)
{
    free(link_reply(link, xcb_get_input_focus(link->xcb).sequence));
}

bool link_check(struct link *link, xcb_void_cookie_t cookie)
{
    void *none;
    link_sync(link);
    return await(link, cookie.sequence, &none) == 0;
}

bool link_revive(struct link *link)
{
    void *reply = NULL;
    int refusal;
    if (!link->silent || !is_answered(link, link->roll_call, &reply, &refusal) || !reply)
        return false;
    free(reply);
    link->silent = false;
    return true;
}

xcb_generic_event_t *link_next_event(struct link *link)
{
    xcb_generic_event_t *event = link->peeked;
    link->peeked = NULL;
    watchdog_cross(&link->watchdog);
    if (!event)
        event = xcb_poll_for_event(link->xcb);
    watchdog_cross(&link->watchdog);
    return event;
}

bool link_holds_events(struct link *link)
{
    if (!link->peeked)
        link->peeked = xcb_poll_for_queued_event(link->xcb);
    return link->peeked;
}

/* A request to an absent extension would end the connection. */
static bool offers(struct link *link, xcb_extension_t *extension, uint8_t *first_event)
{
    const xcb_query_extension_reply_t *data =
        link_is_up(link) ? xcb_get_extension_data(link->xcb, extension) : NULL;
    if (data && first_event)
        *first_event = data->first_event;
    return data && data->present;
}

static bool is_local(const struct link *link)
{
    int family;
    return getsockopt(xcb_get_file_descriptor(link->xcb), SOL_SOCKET, SO_DOMAIN, &family,
                      &(socklen_t){sizeof family}) == 0 &&
           family == AF_UNIX;
}

/* Most extensions refuse all other requests until they have been asked for their version. */
static void agree_on_versions(struct link *link)
{
    xcb_connection_t *xcb = link->xcb;
    struct extensions *has = &link->has;
    if (is_local(link) && offers(link, &xcb_shm_id, NULL)) {
        xcb_shm_query_version_reply_t *reply =
            link_reply(link, xcb_shm_query_version(xcb).sequence);
        has->shm = reply;
        has->shm_fd = AT_LEAST(reply, 1, 2);
        free(reply);
    }
    if (offers(link, &xcb_xfixes_id, &has->first_xfixes_event)) {
        xcb_xfixes_query_version_reply_t *reply =
            link_reply(link, xcb_xfixes_query_version(xcb, 4, 0).sequence);
        has->xfixes = reply;
        free(reply);
    }
    if (offers(link, &xcb_damage_id, &has->first_damage_event)) {
        xcb_damage_query_version_reply_t *reply =
            link_reply(link, xcb_damage_query_version(xcb, 1, 1).sequence);
        has->damage = reply;
        free(reply);
    }
    if (offers(link, &xcb_randr_id, &has->first_randr_event)) {
        xcb_randr_query_version_reply_t *reply =
            link_reply(link, xcb_randr_query_version(xcb, 1, 5).sequence);
        has->randr = AT_LEAST(reply, 1, 5);
        free(reply);
    }
    if (offers(link, &xcb_composite_id, NULL)) {
        xcb_composite_query_version_reply_t *reply =
            link_reply(link, xcb_composite_query_version(xcb, 0, 4).sequence);
        has->composite = AT_LEAST(reply, 0, 2);
        free(reply);
    }
    has->shape = offers(link, &xcb_shape_id, &has->first_shape_event);
    has->saver = offers(link, &xcb_screensaver_id, &has->first_saver_event);
    has->dpms = offers(link, &xcb_dpms_id, NULL);
}

int link_open(struct link *link, xcb_connection_t *xcb, int screen_number, int cancel_fd,
              struct error *err)
{
    xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(xcb));
    for (int i = 0; i < screen_number; i++)
        xcb_screen_next(&screens);
    *link = (struct link){.xcb = xcb, .screen = screens.data, .cancel_fd = cancel_fd};
    int status = watchdog_start(&link->watchdog, xcb_get_file_descriptor(xcb), cancel_fd, err);
    if (status == 0) {
        xcb_extension_t *wanted[] = {&xcb_shm_id,         &xcb_xfixes_id,    &xcb_damage_id,
                                     &xcb_randr_id,       &xcb_composite_id, &xcb_shape_id,
                                     &xcb_screensaver_id, &xcb_dpms_id};
        for (size_t i = 0; i < COUNT_OF(wanted); i++)
            xcb_prefetch_extension_data(xcb, wanted[i]);
        link_sync(link); /* so that xcb_get_extension_data has nothing to wait for */
        agree_on_versions(link);
        if (!link_is_up(link))
            status = error_set(err, FAULT_FAILED, "the X server stopped answering as we connected");
    }
    if (status < 0)
        link_close(link);
    return status;
}

void link_close(struct link *link)
{
    watchdog_stop(&link->watchdog);
    free(link->peeked);
    xcb_disconnect(link->xcb);
    *link = (struct link){0};
}
