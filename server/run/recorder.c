#include "server/run/recorder.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/log.h"

#define BUFFER_BYTES (128 << 10)
#define MOST_ROUNDS 8
#define FAREWELL_S 10

static void *copy_stream(void *context)
{
    struct recorder *recorder = context;
    uint8_t buffer[BUFFER_BYTES];
    struct error err;
    for (ssize_t size; (size = recv(recorder->socket, buffer, sizeof buffer, 0)) > 0;) {
        if (takings_add(recorder->takings, buffer, (size_t)size, &err) < 0) {
            log_line("%s; the recording ends here, and the command goes on", err.text);
            recorder->failed = true;
            shutdown(recorder->socket, SHUT_RDWR); /* the server's next bytes get a reset */
            break;
        }
        recorder->written_bytes += (size_t)size;
    }
    recorder->has_ended = true;
    return NULL;
}

int recorder_start(struct recorder *recorder, const struct own_server *server,
                   struct takings *takings, int bitrate_kbps, struct error *err)
{
    char headers[64], wanted[64] = "GET /stream?recording=1";
    if (bitrate_kbps)
        snprintf(wanted, sizeof wanted, "GET /stream?recording=1&draft=vp8&pieces=0&bitrate=%d",
                 bitrate_kbps);
    snprintf(headers, sizeof headers, "Accept-Encoding: %s\r\n", takings->coding);
    int socket = own_server_ask(server, wanted, headers, err);
    if (socket < 0)
        return error_set(err, socket, "cannot record: %s", err->text);
    recorder->socket = socket;
    recorder->takings = takings;
    int failure = pthread_create(&recorder->thread, NULL, copy_stream, recorder);
    if (failure) {
        close(socket);
        return error_set(err, FAULT_FAILED, "cannot start a thread: %s", strerror(failure));
    }
    recorder->is_running = true;
    return 0;
}

/* A request makes the server grab at once, whatever --fps says. A stream that is far behind gets
 * its way forward only when it has taken what was sent, so we ask until nothing more comes. */
static int catch_up(struct recorder *recorder, const struct own_server *server, struct error *err)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        size_t before = recorder->written_bytes;
        int socket = own_server_ask(server, "GET /changes", "", err);
        if (socket < 0)
            return socket;
        close(socket);
        struct pollfd unread = {.fd = recorder->socket, .events = POLLIN};
        if (poll(&unread, 1, 0) == 0 && recorder->written_bytes == before)
            break;
    }
    return recorder->has_ended ? error_set(err, FAULT_FAILED, "the server ended its stream early")
                               : 0;
}

void recorder_catch_up(struct recorder *recorder, const struct own_server *server)
{
    struct error err;
    if (!recorder->is_running || recorder->failed || catch_up(recorder, server, &err) == 0)
        return;
    recorder->failed = true;
    log_line("the end of the recording is missing: %s", err.text);
}

void recorder_stop(struct recorder *recorder)
{
    if (!recorder->is_running)
        return;
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += FAREWELL_S;
    if (pthread_timedjoin_np(recorder->thread, NULL, &limit) != 0) {
        pthread_cancel(recorder->thread);
        pthread_join(recorder->thread, NULL);
        recorder->failed = true;
        log_line("the end of the recording is missing: the server or the disk is stuck");
    }
    close(recorder->socket);
    recorder->is_running = false;
}
