/* Copies the server's stream to a file as it comes, on a thread of its own, so that a slow disk
 * holds up no signal. If it fails, it says so and stops. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "server/run/own_server.h"
#include "server/run/takings.h"

/* A zeroed struct is one that is not running. */
struct recorder {
    bool is_running;
    pthread_t thread;
    int socket;
    struct takings *takings; /* borrowed */
    atomic_size_t written_bytes;
    atomic_bool has_ended, failed;
};

/* When it returns, the stream has its first picture and will have every mark. */
int recorder_start(struct recorder *recorder, const struct own_server *server,
                   struct takings *takings, int bitrate_kbps, struct error *err);

/* Sees to it that the stream holds all that has been drawn, or else fails the recording. */
void recorder_catch_up(struct recorder *recorder, const struct own_server *server);

/* Reads the stream to its end, so the server must have been told to stop. */
void recorder_stop(struct recorder *recorder);
