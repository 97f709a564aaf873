#include "capture/programs/processes.h"

#include <string.h>
#include <unistd.h>

#include "capture/programs/procfs.h"

/* For an array that is kept in a struct bytes. */
#define EACH_ITEM(type, item, array)                                                               \
    for (__typeof__(type) *(item) = (void *)(array).data;                                          \
         (item) && (uint8_t *)(item) < (array).data + (array).size; (item)++)

/* The process that has one end of a connection open. */
struct socket_holder {
    uint32_t inode;
    enum role role;
    pid_t pid;     /* 0 if none was found */
    bool searched; /* for it */
};

struct holder_search {
    struct processes *processes;
    struct bytes sockets; /* all that there are */
    struct bytes open;    /* those of one process */
    struct bytes holders; /* as found in this search */
    bool failed;
};

static struct socket_holder *holder_of(const struct bytes *holders, uint32_t inode)
{
    EACH_ITEM (struct socket_holder, holder, *holders) {
        if (holder->inode == inode)
            return holder;
    }
    return NULL;
}

static void add_holder(struct holder_search *search, uint32_t inode, enum role role)
{
    const struct socket_holder *known = holder_of(&search->processes->holders, inode);
    bool lives = known && (!known->pid || processes_find(search->processes, known->pid));
    struct socket_holder holder = lives ? *known : (struct socket_holder){inode, role};
    search->failed |=
        bytes_append(&search->holders, &holder, sizeof holder, &(struct error){0}) < 0;
}

/* Returns whether anything listens under that name. */
static bool add_connections(struct holder_search *search, const char *name)
{
    bool listens = false;
    EACH_ITEM (struct unix_socket, socket, search->sockets) {
        if (strcmp(socket->name, name) != 0)
            continue;
        listens |= socket->listens;
        if (socket->peer && !holder_of(&search->holders, socket->inode)) {
            add_holder(search, socket->inode, ROLE_SERVER);
            add_holder(search, socket->peer, ROLE_CLIENT);
        }
    }
    return listens;
}

/* Returns whether it holds any of the sockets that are searched for. */
static bool search_process(struct holder_search *search, pid_t pid)
{
    bool holds = false;
    procfs_sockets(pid, &search->open);
    EACH_ITEM (struct open_socket, socket, search->open) {
        struct socket_holder *holder = holder_of(&search->holders, socket->inode);
        if (holder && !holder->searched) {
            holder->pid = pid;
            holds = true;
        }
    }
    return holds;
}

static bool lacks_holder(const struct holder_search *search)
{
    EACH_ITEM (struct socket_holder, holder, search->holders) {
        if (!holder->searched && !holder->pid)
            return true;
    }
    return false;
}

/* A new connection is most likely of a new process. One that a child has only inherited counts as
 * the parent's. */
static void find_holders(struct holder_search *search)
{
    const struct processes *processes = search->processes;
    for (size_t i = processes->count; i-- > 0 && lacks_holder(search);) {
        const struct process *process = &processes->list[i];
        while (process && search_process(search, process->pid))
            process = processes_find(processes, process->parent);
    }
    EACH_ITEM (struct socket_holder, holder, search->holders)
        holder->searched = true;
}

static const struct unix_socket *socket_of(const struct holder_search *search, uint32_t inode)
{
    EACH_ITEM (struct unix_socket, socket, search->sockets) {
        if (socket->inode == inode)
            return socket;
    }
    return NULL;
}

/* A compositor also listens for Xwayland. And a socket of the server that is not listed is of a
 * client in another network namespace, such as a container's: then this returns false. */
static bool examine_server(struct holder_search *search, pid_t pid)
{
    procfs_sockets(pid, &search->open);
    /* Listed after the server's, so that a connection that is just being made is among them. */
    bool all_listed = unix_sockets_list(&search->sockets);
    EACH_ITEM (struct open_socket, open, search->open) {
        const struct unix_socket *socket = socket_of(search, open->inode);
        if (!socket)
            all_listed &= !procfs_is_unix_socket(pid, open->fd);
        else if (socket->listens && search->processes->wayland &&
                 strncmp(socket->name, X11_SOCKET_PREFIX, strlen(X11_SOCKET_PREFIX)) == 0)
            add_connections(search, socket->name);
    }
    return all_listed;
}

static pid_t server_of(const struct holder_search *search)
{
    EACH_ITEM (struct socket_holder, holder, search->holders) {
        if (holder->role == ROLE_SERVER && holder->pid)
            return holder->pid;
    }
    return 0;
}

static bool assign_roles(const struct holder_search *search)
{
    bool has_client = false, lacks_client = false;
    pid_t self = getpid();
    EACH_ITEM (struct socket_holder, holder, search->holders) {
        struct process *process = processes_find(search->processes, holder->pid);
        if (process && holder->pid != self && process->role < holder->role)
            process->role = holder->role;
        has_client |= holder->role == ROLE_CLIENT && holder->pid != self;
        lacks_client |= holder->role == ROLE_CLIENT && !process;
    }
    return has_client && !lacks_client;
}

bool connections_assign_roles(struct processes *processes)
{
    struct holder_search search = {processes};
    bool complete =
        unix_sockets_list(&search.sockets) && add_connections(&search, processes->socket_name);
    find_holders(&search);
    pid_t server = server_of(&search);
    if (server) {
        complete &= examine_server(&search, server);
        find_holders(&search);
    }
    complete &= assign_roles(&search);
    bytes_free(&search.sockets);
    bytes_free(&search.open);
    bytes_free(&processes->holders);
    processes->holders = search.holders;
    return complete && !search.failed;
}
