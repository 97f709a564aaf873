#include "capture/programs/unix_sockets.h"

#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static struct unix_socket socket_of(struct nlmsghdr *message)
{
    struct unix_diag_msg *head = NLMSG_DATA(message);
    struct unix_socket socket = {head->udiag_ino, .listens = head->udiag_state == TCP_LISTEN};
    int left = (int)NLMSG_PAYLOAD(message, sizeof *head);
    for (struct rtattr *field = (struct rtattr *)(head + 1); RTA_OK(field, left);
         field = RTA_NEXT(field, left)) {
        const char *value = RTA_DATA(field);
        if (field->rta_type == UNIX_DIAG_PEER)
            memcpy(&socket.peer, value, sizeof socket.peer);
        if (field->rta_type == UNIX_DIAG_RQLEN)
            socket.unread_bytes = ((const struct unix_diag_rqlen *)value)->udiag_wqueue;
        if (field->rta_type == UNIX_DIAG_NAME && RTA_PAYLOAD(field) > 0) {
            int mark = value[0] == '\0';
            snprintf(socket.name, sizeof socket.name, "%.*s", (int)RTA_PAYLOAD(field) - mark,
                     value + mark);
        }
    }
    return socket;
}

static bool read_replies(int fd, struct bytes *out)
{
    struct nlmsghdr replies[32768 / sizeof(struct nlmsghdr)];
    for (ssize_t left; (left = recv(fd, replies, sizeof replies, 0)) > 0;) {
        for (struct nlmsghdr *reply = replies; NLMSG_OK(reply, left);
             reply = NLMSG_NEXT(reply, left)) {
            if (reply->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return reply->nlmsg_type == NLMSG_DONE;
            struct unix_socket socket = socket_of(reply);
            if (bytes_append(out, &socket, sizeof socket, &(struct error){0}) < 0)
                return false;
        }
    }
    return false;
}

bool unix_sockets_list(struct bytes *out)
{
    struct {
        struct nlmsghdr head;
        struct unix_diag_req body;
    } request = {
        {sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP},
        {AF_UNIX, .udiag_states = UINT32_MAX,
         .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_PEER | UDIAG_SHOW_RQLEN},
    };
    out->size = 0;
    int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (fd < 0)
        return false;
    bool whole = send(fd, &request, sizeof request, 0) > 0 && read_replies(fd, out);
    close(fd);
    return whole;
}
