#include "input/wayland/client.h"

#include <linux/input-event-codes.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "capture/programs/procfs.h"

#define PIECE_BYTES ((size_t)64 << 10)
#define EVENTS_AT_ONCE 16
#define RECEIVING_US (20 * US_PER_S)
/* A socket holds about 200 kB, in which each write counts as 768 bytes or more. */
#define SLOW_READER_BYTES (24 << 10)
#define READING_POLL_US (10 * US_PER_MS)
#define SLOW_SCROLL_US (10 * US_PER_S)  /* the rest of a scroll goes as fast as keys */
#define NOTCH_WORK_US (500 * US_PER_MS) /* of processor time, as for a page that is loading */
#define SAME_KEY_US (3 * US_PER_MS)

int wayland_poll(struct wayland_client *client, int64_t until_us, int first, int second,
                 struct error *err)
{
    struct compositor *compositor = &client->compositor;
    if (compositor->display)
        compositor_flush(compositor);
    struct pollfd fds[4 + TRANSFERS_MAX] = {
        {first, POLLIN},
        {client->options->abandon_fd, POLLIN},
        {compositor_fd(compositor), compositor->is_socket_full ? POLLIN | POLLOUT : POLLIN},
        {second, POLLIN}};
    until_us = earlier_us(until_us, transfers_list(&client->transfers, fds + 4));
    poll(fds, COUNT_OF(fds), clock_ms_until(until_us));
    if (fds[1].revents)
        return error_set(err, FAULT_CANCELLED, "the server is stopping");
    int status = compositor->display ? compositor_dispatch(compositor, err) : 0;
    transfers_advance(&client->transfers);
    return status < 0 ? status : fds[0].revents != 0;
}

int wayland_pause(struct wayland_client *client, int64_t until_us, struct error *err)
{
    int status = 0;
    while (status == 0 && !*client->options->stopping && clock_now_us() < until_us)
        status = wayland_poll(client, until_us, -1, -1, err);
    return *client->options->stopping ? error_set(err, FAULT_CANCELLED, "the server is stopping")
                                      : status;
}

static int pace(struct wayland_client *client, struct error *err)
{
    client->input_us = clock_now_us();
    client->events_since_await++;
    if (++client->events < EVENTS_AT_ONCE)
        return 0;
    client->events = 0;
    int status = wayland_sync_all(client, err);
    if (status == 0)
        status = wayland_pause(client, client->paused_us + EVENTS_AT_ONCE * US_PER_MS, err);
    client->paused_us = clock_now_us();
    return status;
}

int wayland_pace(struct wayland_client *client, struct error *err)
{
    client->slow_readers.count = 0; /* the focus may move away from a program that hangs */
    return pace(client, err);
}

struct sockaddr_un wayland_socket(const struct wayland_client *client)
{
    struct sockaddr_un address = {0};
    if (getpeername(compositor_fd(&client->compositor), (struct sockaddr *)&address,
                    &(socklen_t){sizeof address - 1}) < 0)
        *address.sun_path = '\0';
    return address;
}

/* A compositor drops a client whose socket is full, and no protocol warns of that, so this asks the
 * kernel. The compositor's end of each connection has the name that it listens on. */
static struct slow_readers find_slow_readers(const struct wayland_client *client,
                                             uint32_t min_bytes)
{
    struct slow_readers slow = {0};
    struct sockaddr_un compositor = wayland_socket(client);
    struct bytes sockets = {0};
    if (*compositor.sun_path)
        unix_sockets_list(&sockets);
    for (size_t at = 0; at < sockets.size && slow.count < SLOW_READERS_MAX;
         at += sizeof(struct unix_socket)) {
        const struct unix_socket *socket = (void *)(sockets.data + at);
        if (!socket->listens && socket->unread_bytes >= min_bytes &&
            strcmp(socket->name, compositor.sun_path) == 0) {
            slow.sockets[slow.count].inode = socket->inode;
            slow.sockets[slow.count++].unread_bytes = socket->unread_bytes;
        }
    }
    bytes_free(&sockets);
    return slow;
}

/* 0 if that client is not among them. */
static uint32_t unread_bytes_of(const struct slow_readers *slow, uint32_t inode)
{
    for (int i = 0; i < slow->count; i++) {
        if (slow->sockets[i].inode == inode)
            return slow->sockets[i].unread_bytes;
    }
    return 0;
}

/* Measures again, and waits for a client that was behind and is now further, since that one is
 * getting the input. */
static int await_slow_reader(struct wayland_client *client, struct slow_readers *now,
                             uint32_t min_bytes, int64_t until_us, struct error *err)
{
    struct slow_readers before = *now;
    *now = find_slow_readers(client, min_bytes);
    uint32_t late = 0;
    for (int i = 0; i < before.count && !late; i++) {
        if (unread_bytes_of(now, before.sockets[i].inode) > before.sockets[i].unread_bytes)
            late = before.sockets[i].inode;
    }
    for (; unread_bytes_of(now, late); *now = find_slow_readers(client, min_bytes)) {
        if (clock_now_us() >= until_us)
            return error_set(err, FAULT_TIMEOUT, "the program has not read its input for too long");
        int status = wayland_pause(client, clock_now_us() + READING_POLL_US, err);
        if (status < 0)
            return status;
    }
    return 0;
}

int wayland_pace_series(struct wayland_client *client, size_t index, struct error *err)
{
    int status = pace(client, err);
    if (status < 0 || index % EVENTS_AT_ONCE)
        return status;
    return await_slow_reader(client, &client->slow_readers, SLOW_READER_BYTES,
                             clock_now_us() + PROGRAM_TIMEOUT_US, err);
}

int wayland_pace_notch(struct wayland_client *client, size_t index, struct error *err)
{
    if (index == 0) {
        thread_watch_find_programs(&client->threads, client->options->display);
        client->scroll_began_us = clock_now_us();
    }
    int64_t until_us = client->scroll_began_us + SLOW_SCROLL_US;
    int status = wayland_pace_series(client, index, err);
    if (status < 0 || clock_now_us() >= until_us || (status = wayland_sync_all(client, err)) < 0)
        return status;
    if (index == 0 && (status = xwayland_await_programs(&client->seat, until_us, err)) < 0)
        return status;
    thread_watch_begin(&client->threads, NOTCH_WORK_US);
    do
        status = wayland_pause(client, clock_now_us() + THREADS_POLL_US, err);
    while (status == 0 && clock_now_us() < until_us && thread_watch_is_busy(&client->threads));
    return status;
}

/* A Wayland program cannot be asked, but its socket shows whether it has read a move. */
int wayland_await_programs(struct seat *seat, int64_t until_us, struct error *err)
{
    struct wayland_client *client = (struct wayland_client *)seat;
    if (client->events_since_await != 1)
        client->late_readers.count = 0; /* one that hangs may since have lost the pointer */
    client->events_since_await = 0;
    int status = await_slow_reader(client, &client->late_readers, 1, until_us, err);
    return status < 0 ? status : xwayland_await_programs(seat, until_us, err);
}

int wayland_separate_keys(struct wayland_client *client, uint32_t key, struct error *err)
{
    if (key != client->last_key) {
        client->last_key = key;
        return 0;
    }
    int status = wayland_sync_all(client, err);
    return status < 0 ? status : wayland_pause(client, clock_now_us() + SAME_KEY_US, err);
}

int wayland_sync_all(struct wayland_client *client, struct error *err)
{
    int status = client->compositor.display ? wayland_sync(client, err) : 0;
    return status < 0 ? status : xwayland_sync(client, err);
}

void wayland_client_free(struct wayland_client *client)
{
    transfers_free(&client->transfers);
    thread_watch_release(&client->threads);
    x11_connection_close(&client->xwayland.conn);
}

int wayland_sync(struct wayland_client *client, struct error *err)
{
    struct compositor *compositor = &client->compositor;
    if (compositor_is_ready(compositor))
        compositor_ping(compositor);
    int status = 0;
    for (int64_t due_us; status == 0 && compositor->ping;) {
        if ((status = compositor_watch(compositor, &due_us, err)) == 0 ||
            clock_now_us() < compositor->pinged_us + client->patience_us)
            status = wayland_poll(client, due_us, -1, -1, err);
    }
    return status;
}

int wayland_receive(struct wayland_client *client, int fd, const char *type,
                    struct clipboard_content *content, struct error *err)
{
    struct bytes *out = &content->data;
    int64_t patience_us = clipboard_patience_us(content->format);
    int64_t last_us = clock_now_us() + RECEIVING_US, due_us = clock_now_us() + patience_us;
    int status = 0;
    while (status == 0 && (status = bytes_reserve(out, PIECE_BYTES, err)) == 0) {
        status = wayland_poll(client, due_us, fd, -1, err);
        ssize_t size = status > 0 ? read(fd, out->data + out->size, PIECE_BYTES) : -1;
        status = min_int(status, 0);
        if (size == 0)
            break;
        if (size > 0) {
            out->size += (size_t)size;
            due_us = earlier_us(clock_now_us() + patience_us, last_us);
        }
        if (out->size > (size_t)CLIPBOARD_MAX_MB << 20)
            status = error_set(err, FAULT_BODY_TOO_LARGE,
                               "the clipboard is over the limit of %d MB", CLIPBOARD_MAX_MB);
        else if (clock_now_us() >= due_us)
            status = error_set(err, FAULT_TIMEOUT,
                               "the program that owns the clipboard does not answer");
    }
    close(fd);
    return status < 0 || content->format != CLIPBOARD_TEXT ? status
                                                           : clipboard_decode(type, out, err);
}

int button_code(enum button button)
{
    static const int codes[BUTTON_COUNT] = {[BUTTON_LEFT] = BTN_LEFT,
                                            [BUTTON_MIDDLE] = BTN_MIDDLE,
                                            [BUTTON_RIGHT] = BTN_RIGHT,
                                            [BUTTON_BACK] = BTN_SIDE,
                                            [BUTTON_FORWARD] = BTN_EXTRA};
    return codes[button];
}
