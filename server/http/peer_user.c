#include "server/http/peer_user.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* What the kernel calls a user that has no id in our user namespace. */
#define OVERFLOW_UID 65534

union address {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

static void copy_endpoint(const union address *address, __be32 host[4], __be16 *port)
{
    if (address->any.sa_family == AF_INET) {
        host[0] = address->ipv4.sin_addr.s_addr;
        *port = address->ipv4.sin_port;
    } else {
        memcpy(host, &address->ipv6.sin6_addr, sizeof address->ipv6.sin6_addr);
        *port = address->ipv6.sin6_port;
    }
}

/* Of the socket that is bound to `from` and connected to `to`. See sock_diag(7). */
static bool find_owner(int kernel, const union address *from, const union address *to, uid_t *out)
{
    struct {
        struct nlmsghdr head;
        struct inet_diag_req_v2 body;
    } request = {
        {sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
        {(__u8)from->any.sa_family, IPPROTO_TCP, .idiag_states = ~0u,
         .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}},
    };
    struct inet_diag_sockid *id = &request.body.id;
    copy_endpoint(from, id->idiag_src, &id->idiag_sport);
    copy_endpoint(to, id->idiag_dst, &id->idiag_dport);
    struct {
        struct nlmsghdr head;
        struct inet_diag_msg body;
    } reply;
    /* The kernel has queued its reply when the send returns. */
    if (send(kernel, &request, sizeof request, 0) < 0 ||
        recv(kernel, &reply, sizeof reply, MSG_DONTWAIT) != sizeof reply ||
        reply.head.nlmsg_type != SOCK_DIAG_BY_FAMILY)
        return false;
    *out = reply.body.idiag_uid;
    /* A socket that its program has closed has no inode, and is reported as root's. And with no
     * such connection, the reply is about whoever listens on that port. */
    return reply.body.idiag_inode != 0 && reply.body.id.idiag_dport == id->idiag_dport;
}

bool peer_user_find(int kernel, int connection, uid_t *out)
{
    union address ours = {0}, theirs = {0};
    return getsockname(connection, &ours.any, &(socklen_t){sizeof ours}) == 0 &&
           getpeername(connection, &theirs.any, &(socklen_t){sizeof theirs}) == 0 &&
           find_owner(kernel, &theirs, &ours, out);
}

/* Then every user from outside the namespace would pass for ours. */
static bool other_users_share_our_id(void)
{
    if (geteuid() != OVERFLOW_UID)
        return false;
    char range[64] = "";
    FILE *map = fopen("/proc/self/uid_map", "re");
    bool maps_all = map && fgets(range, sizeof range, map) && strstr(range, " 4294967295");
    if (map)
        fclose(map);
    return !maps_all;
}

int peer_user_open(int listening, struct error *err)
{
    if (other_users_share_our_id())
        return error_set(err, FAULT_UNSUPPORTED,
                         "this user namespace gives other users our own id");
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return error_set(err, FAULT_UNSUPPORTED, "there is no sock_diag: %s", strerror(errno));
    union address ours = {0};
    getsockname(listening, &ours.any, &(socklen_t){sizeof ours});
    union address nowhere = {.ipv6.sin6_family = ours.any.sa_family};
    uid_t owner;
    if (find_owner(kernel, &ours, &nowhere, &owner) && owner == geteuid())
        return kernel;
    close(kernel);
    return error_set(err, FAULT_UNSUPPORTED, "sock_diag does not know our own socket");
}
