#include "input/wayland/backlog.h"

#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* A socket holds about 200 kB, in which each write counts as 768 bytes or more. */
#define FAR_BEHIND_BYTES (24 << 10)

/* The compositor's end of each connection has the name that it listens on. */
static void take_socket(struct backlog *backlog, const struct nlmsghdr *head, const char *path)
{
    struct unix_diag_msg *socket = NLMSG_DATA(head);
    struct unix_diag_rqlen queues = {0};
    bool is_compositors = false;
    int left = (int)(head->nlmsg_len - NLMSG_LENGTH(sizeof *socket));
    for (struct rtattr *fact = (struct rtattr *)(socket + 1); RTA_OK(fact, left);
         fact = RTA_NEXT(fact, left)) {
        if (fact->rta_type == UNIX_DIAG_NAME)
            is_compositors = strnlen(RTA_DATA(fact), RTA_PAYLOAD(fact)) == strlen(path) &&
                             memcmp(RTA_DATA(fact), path, strlen(path)) == 0;
        else if (fact->rta_type == UNIX_DIAG_RQLEN)
            memcpy(&queues, RTA_DATA(fact), sizeof queues);
    }
    if (is_compositors && queues.udiag_wqueue >= FAR_BEHIND_BYTES &&
        backlog->count < BACKLOG_CLIENTS_MAX)
        backlog->clients[backlog->count++] =
            (struct unread){socket->udiag_ino, queues.udiag_wqueue};
}

struct backlog backlog_measure(int fd)
{
    static const struct {
        struct nlmsghdr head;
        struct unix_diag_req body;
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP},
                 {AF_UNIX, .udiag_states = 1 << TCP_ESTABLISHED,
                  .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_RQLEN}};
    struct backlog backlog = {0};
    struct sockaddr_un peer = {0};
    if (getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer - 1}) < 0 ||
        !*peer.sun_path)
        return backlog;
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return backlog;
    /* The kernel queues each part of its reply before the call that asks for it returns. */
    send(kernel, &request, sizeof request, 0);
    struct nlmsghdr reply[1024];
    for (int left; (left = (int)recv(kernel, reply, sizeof reply, MSG_DONTWAIT)) > 0;) {
        for (struct nlmsghdr *head = reply; NLMSG_OK(head, left); head = NLMSG_NEXT(head, left)) {
            if (head->nlmsg_type == SOCK_DIAG_BY_FAMILY)
                take_socket(&backlog, head, peer.sun_path);
        }
    }
    close(kernel);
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
