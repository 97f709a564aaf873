/* Servers held by a program that has its own signals, limits and log. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "codec/decoder.h"
#include "server/formats/live_recording.h"
#include "server/server.h"
#include "server/settings/invocation.h"

struct held {
    struct invocation call;
    struct live_recording recording;
    struct server *server;
    int frames[2]; /* a pipe of raw pictures */
    char log[1024];
    struct error recording_error;
};

static struct error err;
static char folder[] = "/tmp/tilecast-test-XXXXXX";

static atomic_int wall_clock_shift_s;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int status = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME)
        now->tv_sec += wall_clock_shift_s;
    return status;
}

static void add_to_log(void *context, const char *line)
{
    char *log = ((struct held *)context)->log;
    snprintf(log + strlen(log), sizeof((struct held *)context)->log - strlen(log), "%s\n", line);
}

static void note_failure(void *context, const struct error *why)
{
    ((struct held *)context)->recording_error = *why;
}

/* Its source is `width` pixels wide and one high, and has had no picture. */
static void configure(struct held *held, int width, const char *listen)
{
    *held = (struct held){0};
    assert_int_equal(pipe(held->frames), 0);
    char source[64], address[128];
    snprintf(source, sizeof source, "--source=raw:%dx1:/dev/fd/%d", width, held->frames[0]);
    snprintf(address, sizeof address, "--listen=%s", listen);
    char *argv[] = {"tilecast", source, address, "--engine=cpu", "--no-auth", NULL};
    assert_int_equal(invocation_load(&held->call, COUNT_OF(argv) - 1, argv, &err), 0);
    held->call.settings.log = (struct logger){add_to_log, held};
}

static void draw(const struct held *held, int width)
{
    static const uint32_t black[64];
    assert_int_equal(write(held->frames[1], black, 4 * width), 4 * width);
}

static int start(struct held *held, const struct listener *listener)
{
    struct server_options options = {&held->call.settings, listener};
    if (held->recording.path)
        options.recorder = (struct recorder_options){&held->recording.writer, note_failure, held};
    assert_int_equal(server_start(&held->server, &options, &err), 0);
    return server_wait_until_ready(held->server, &err);
}

static void release(struct held *held)
{
    server_free(held->server);
    live_recording_discard(&held->recording);
    settings_free(&held->call.settings);
    close(held->frames[0]);
    close(held->frames[1]);
}

/* The whole reply to GET /screen. It is empty if nobody listens. */
static const char *ask_for_screen(const struct listen_address *address)
{
    static char reply[4096];
    memset(reply, 0, sizeof reply);
    int fd = socket(address->socket.any.sa_family, SOCK_STREAM, 0);
    if (connect(fd, &address->socket.any, address->socket_size) == 0) {
        dprintf(fd, "GET /screen HTTP/1.0\r\n\r\n");
        recv(fd, reply, sizeof reply - 1, MSG_WAITALL);
    }
    close(fd);
    return reply;
}

/* All that a server could change for the whole process, as text. */
static void describe_process(char *out, size_t size)
{
    FILE *text = fmemopen(out, size, "w");
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        fprintf(text, "%d:%jx,%d ", number, (uintmax_t)(uintptr_t)action.sa_handler,
                sigismember(&mask, number));
    }
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    fprintf(text, "files:%ju ", (uintmax_t)files.rlim_cur);
    for (char **variable = environ; *variable; variable++)
        fprintf(text, "%p ", (void *)*variable);
    fclose(text);
}

static void two_servers_run_at_once_and_leave_the_process_as_it_was(void **unused)
{
    (void)unused;
    static char before[16384], after[16384];
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 512;
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &files), 0);
    describe_process(before, sizeof before);

    static struct held first, second;
    char socket_name[64];
    snprintf(socket_name, sizeof socket_name, "unix:%s/socket", folder);
    configure(&first, 11, socket_name);
    configure(&second, 22, "0");
    draw(&first, 11);
    draw(&second, 22);
    struct listener listener;
    assert_int_equal(listener_open(&listener, &second.call.settings, &err), 0);
    struct listen_address first_address = first.call.settings.listen;
    struct listen_address second_address = second.call.settings.listen;
    second_address.socket.ipv4.sin_port = htons((uint16_t)listener.port);
    assert_int_equal(start(&first, NULL), 0);
    assert_int_equal(start(&second, &listener), 0);
    assert_string_equal(server_url(first.server), socket_name);
    assert_string_equal(server_url(second.server), listener.url);
    assert_non_null(strstr(ask_for_screen(&first_address), "\"width\":11"));
    assert_non_null(strstr(ask_for_screen(&second_address), "\"width\":22"));
    describe_process(after, sizeof after);
    assert_string_equal(after, before);

    server_stop(first.server);
    assert_int_equal(server_join(first.server, &err), 0);
    release(&first);
    assert_string_equal(ask_for_screen(&first_address), "");
    assert_non_null(strstr(ask_for_screen(&second_address), "\"width\":22"));
    release(&second);

    assert_non_null(strstr(first.log, "raw, 11x1"));
    assert_non_null(strstr(second.log, "raw, 22x1"));
    assert_non_null(strstr(second.log, "ulimit -n"));
    assert_null(strstr(first.log, "22x1"));
    describe_process(after, sizeof after);
    assert_string_equal(after, before);
}

static void on_child_end(int number)
{
    (void)number;
}

static void opening_a_video_leaves_the_holders_handler_of_sigchld(void **unused)
{
    (void)unused;
    static struct live_recording recording;
    char path[64];
    snprintf(path, sizeof path, "%s/video.mp4", folder);
    signal(SIGCHLD, on_child_end);
    assert_int_equal(live_recording_open(&recording, path, &err), 0);
    live_recording_discard(&recording);
    assert_true(signal(SIGCHLD, SIG_DFL) == on_child_end);
}

static void a_recording_with_no_reader_fails_without_a_signal(void **unused)
{
    (void)unused;
    static struct held held;
    signal(SIGPIPE, SIG_DFL);
    char path[64];
    snprintf(path, sizeof path, "%s/pipe.tcs", folder);
    assert_int_equal(mkfifo(path, 0600), 0);
    int reader = open(path, O_RDONLY | O_NONBLOCK);
    configure(&held, 8, "0");
    assert_int_equal(live_recording_open(&held.recording, path, &err), 0);
    close(reader);
    unlink(path);
    draw(&held, 8);
    assert_int_equal(start(&held, NULL), 0);
    server_stop(held.server);
    assert_int_equal(server_join(held.server, &err), 0);
    assert_non_null(strstr(held.recording_error.text, "pipe.tcs: Broken pipe"));
    release(&held);
}

/* A change of the clock is written as heartbeats, one of which has the time 0. */
static bool has_clock_change(const char *path)
{
    static uint8_t data[4096];
    struct decoder *decoder;
    struct decoded message;
    int fd = open(path, O_RDONLY);
    assert_int_equal(decoder_new(&decoder, &err), 0);
    assert_int_equal(decoder_feed(decoder, data, read(fd, data, sizeof data), &err), 0);
    bool found = false;
    while (decoder_next(decoder, &message, &err) >= 0 && message.kind != DECODED_NOTHING)
        found |= message.kind == DECODED_HEARTBEAT && message.time_us == 0;
    decoder_free(decoder);
    close(fd);
    return found;
}

static void each_server_records_that_the_clock_was_set(void **unused)
{
    (void)unused;
    static struct held held[2];
    char paths[2][64];
    for (int i = 0; i < 2; i++) {
        configure(&held[i], 8, "0");
        snprintf(paths[i], sizeof paths[i], "%s/%d.tcs", folder, i);
        assert_int_equal(live_recording_open(&held[i].recording, paths[i], &err), 0);
        draw(&held[i], 8);
        assert_int_equal(start(&held[i], NULL), 0);
    }
    wall_clock_shift_s = 3600;
    while (clock_date_offset_us() == 0)
        clock_follow_date();
    for (int i = 0; i < 2; i++) {
        server_stop(held[i].server);
        assert_int_equal(server_join(held[i].server, &err), 0);
        assert_string_equal(held[i].recording_error.text, "");
        assert_true(has_clock_change(paths[i]));
        release(&held[i]);
    }
}

static void freeing_waits_for_a_worker_that_is_busy(void **unused)
{
    (void)unused;
    enum {
        SIDE = 1000
    };
    static uint32_t noise[SIDE * SIDE];
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        noise[i] = (uint32_t)random() & 0x030303; /* slow to compress */
    int file = memfd_create("noise", 0);
    assert_int_equal(write(file, noise, sizeof noise), sizeof noise);
    static struct held held;
    char socket_name[64];
    snprintf(socket_name, sizeof socket_name, "unix:%s/socket", folder);
    configure(&held, 1, socket_name);
    struct settings *settings = &held.call.settings;
    free(settings->source);
    assert_true(asprintf(&settings->source, "raw:%dx%d:/dev/fd/%d", SIDE, SIDE, file) > 0);
    assert_int_equal(start(&held, NULL), 0);
    while (!strstr(ask_for_screen(&settings->listen), "\"width\":1000"))
        continue;

    int client = socket(AF_UNIX, SOCK_STREAM, 0);
    assert_int_equal(connect(client, &settings->listen.socket.any, settings->listen.socket_size),
                     0);
    dprintf(client, "GET /snapshot.png?compression=best HTTP/1.0\r\n\r\n");
    assert_non_null(strstr(ask_for_screen(&settings->listen), " 200 "));
    release(&held);
    char reply[sizeof "HTTP/"] = "";
    recv(client, reply, sizeof reply - 1, MSG_WAITALL);
    assert_string_equal(reply, "HTTP/");
    close(client);
    close(file);
}

static void a_server_that_cannot_start_says_why(void **unused)
{
    (void)unused;
    static struct held held;
    configure(&held, 8, "0");
    assert_int_equal(live_recording_open(&held.recording, "/dev/null", &err), 0);
    assert_int_equal(start(&held, NULL), FAULT_OFFLINE);
    assert_non_null(strstr(err.text, "cannot record"));
    assert_int_equal(server_join(held.server, &err), FAULT_OFFLINE);
    release(&held);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_servers_run_at_once_and_leave_the_process_as_it_was),
        cmocka_unit_test(opening_a_video_leaves_the_holders_handler_of_sigchld),
        cmocka_unit_test(a_recording_with_no_reader_fails_without_a_signal),
        cmocka_unit_test(each_server_records_that_the_clock_was_set),
        cmocka_unit_test(freeing_waits_for_a_worker_that_is_busy),
        cmocka_unit_test(a_server_that_cannot_start_says_why),
    };
    if (!mkdtemp(folder))
        return EXIT_FAILURE;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failures;
}
