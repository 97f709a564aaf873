#include "server/http/side_door.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

#define NO_DESCRIPTORS_PAUSE_US (20 * US_PER_MS)

struct side_door {
    pthread_t thread;
    int socket;
    struct MHD_Daemon *library;
};

static void *admit(void *context)
{
    struct side_door *door = context;
    pthread_setname_np(pthread_self(), "tilecast-accept");
    for (struct pollfd waiting = {.fd = door->socket, .events = POLLIN};;) {
        poll(&waiting, 1, -1);
        if (waiting.revents & POLLHUP)
            return NULL;
        struct sockaddr_storage peer;
        socklen_t size = sizeof peer;
        int fd =
            accept4(door->socket, (struct sockaddr *)&peer, &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (fd >= 0)
            MHD_add_connection(door->library, fd, (struct sockaddr *)&peer, size);
        else if (errno != EAGAIN)
            usleep(NO_DESCRIPTORS_PAUSE_US);
    }
}

int side_door_open(struct side_door **out, int socket, struct MHD_Daemon *library,
                   struct error *err)
{
    struct side_door *door = malloc(sizeof *door);
    if (!door)
        return error_no_memory(err);
    *door = (struct side_door){.socket = socket, .library = library};
    int failure = pthread_create(&door->thread, NULL, admit, door);
    if (failure) {
        free(door);
        return error_set(err, FAULT_FAILED, "cannot start a thread for IPv6: %s",
                         strerror(failure));
    }
    *out = door;
    return 0;
}

void side_door_close(struct side_door *door)
{
    if (!door)
        return;
    shutdown(door->socket, SHUT_RDWR);
    pthread_join(door->thread, NULL);
    free(door);
}
