#include "input/wayland/backlog.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "capture/programs/procfs.h"

/* A socket holds about 200 kB, in which each write counts as 768 bytes or more. */
#define FAR_BEHIND_BYTES (24 << 10)

struct backlog backlog_measure(int fd)
{
    struct backlog backlog = {0};
    struct sockaddr_un compositor = {0};
    if (getpeername(fd, (struct sockaddr *)&compositor, &(socklen_t){sizeof compositor - 1}) < 0 ||
        !*compositor.sun_path)
        return backlog;
    struct bytes sockets = {0};
    unix_sockets_list(&sockets);
    for (size_t at = 0; at < sockets.size && backlog.count < BACKLOG_CLIENTS_MAX;
         at += sizeof(struct unix_socket)) {
        /* The compositor's end of each connection has the name that it listens on. */
        const struct unix_socket *socket = (void *)(sockets.data + at);
        if (!socket->listens && socket->unread_bytes >= FAR_BEHIND_BYTES &&
            strcmp(socket->name, compositor.sun_path) == 0)
            backlog.clients[backlog.count++] = (struct unread){socket->inode, socket->unread_bytes};
    }
    bytes_free(&sockets);
    return backlog;
}

uint32_t backlog_bytes_of(const struct backlog *backlog, uint32_t inode)
{
    for (int i = 0; i < backlog->count; i++) {
        if (backlog->clients[i].inode == inode)
            return backlog->clients[i].bytes;
    }
    return 0;
}

uint32_t backlog_find_grown(const struct backlog *now, const struct backlog *before)
{
    for (int i = 0; i < before->count; i++) {
        if (backlog_bytes_of(now, before->clients[i].inode) > before->clients[i].bytes)
            return before->clients[i].inode;
    }
    return 0;
}
