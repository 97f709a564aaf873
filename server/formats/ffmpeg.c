#include "server/formats/ffmpeg.h"
#include "base/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ARGUMENTS 64
#define PIPE_BYTES (1 << 20)

static int refuse_start(int failure, struct error *err)
{
    if (failure == ENOENT)
        return error_set(err, FAULT_FAILED,
                         "an .mp4 needs ffmpeg, which is not on the PATH: install it, or name an "
                         ".html, which needs nothing");
    return error_set(err, FAULT_FAILED, "cannot run ffmpeg: %s", strerror(failure));
}

/* Puts a pipe on the child's standard input or output, and returns our end of it. It destroys
 * `actions`. */
static int spawn(pid_t *pid, const char *arguments, posix_spawn_file_actions_t *actions, int piped,
                 struct error *err)
{
    char line[1024], *argv[MAX_ARGUMENTS + 1] = {0}, *rest;
    snprintf(line, sizeof line, "ffmpeg -hide_banner -nostdin -v error %s", arguments);
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        argv[i] = strtok_r(i == 0 ? line : NULL, " ", &rest);

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int ends[2] = {-1, -1};
    int failure = pipe2(ends, O_CLOEXEC) < 0
                      ? errno
                      : posix_spawn_file_actions_adddup2(actions, ends[piped], piped);
    if (!failure)
        failure = posix_spawnp(pid, "ffmpeg", actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(actions);
    close(ends[piped]);
    if (!failure)
        return ends[!piped];
    close(ends[!piped]);
    return refuse_start(failure, err);
}

static int await_success(pid_t pid, struct error *err)
{
    int outcome;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &outcome, 0)) < 0)
        return error_set(err, FAULT_FAILED, "cannot wait for ffmpeg: %s", strerror(errno));
    if (WIFSIGNALED(outcome))
        return error_set(err, FAULT_FAILED, "ffmpeg was ended: %s", strsignal(WTERMSIG(outcome)));
    if (WEXITSTATUS(outcome) != 0)
        return error_set(err, FAULT_FAILED, "ffmpeg failed, with status %d", WEXITSTATUS(outcome));
    return 0;
}

/* Fills an empty `answer` with ffmpeg's output as a string. The caller frees it, on failure too. */
static int ask(const char *arguments, struct bytes *answer, struct error *err)
{
    pid_t pid = 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int fd = spawn(&pid, arguments, &actions, STDOUT_FILENO, err), status = 0;
    if (fd < 0)
        return fd;
    char chunk[4096];
    for (ssize_t size;
         status == 0 && (size = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0;)
        status = bytes_append(answer, chunk, (size_t)size, err);
    close(fd);
    return await_success(pid, err) < 0 || status < 0 ? FAULT_FAILED
                                                     : bytes_append(answer, "", 1, err);
}

int ffmpeg_choose_encoder(const char **out, struct error *err)
{
    struct bytes listed = {0};
    int status = ask("-encoders", &listed, err);
    if (status == 0 && strstr((char *)listed.data, " libx264 "))
        *out = "libx264 -preset veryfast -crf 20 -bf 0";
    else if (status == 0 && strstr((char *)listed.data, " libopenh264 ")) /* a build with no GPL */
        *out = "libopenh264 -b:v 12M";
    else if (status == 0)
        status =
            error_set(err, FAULT_UNSUPPORTED,
                      "an .mp4 needs an ffmpeg with libx264 or libopenh264, and the one on the "
                      "PATH has neither");
    bytes_free(&listed);
    return status;
}

int ffmpeg_choose_rate_option(const char **out, struct error *err)
{
    struct bytes help = {0};
    int status = ask("-h long", &help, err);
    *out = status == 0 && strstr((char *)help.data, "\n-fps_mode") ? "-fps_mode" : "-vsync";
    bytes_free(&help);
    return status;
}

int ffmpeg_start(struct ffmpeg *ffmpeg, const char *arguments, int side_input_fd, int result_fd,
                 struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    /* Onto itself, a descriptor only loses its close-on-exec flag. */
    posix_spawn_file_actions_adddup2(&actions, side_input_fd, side_input_fd);
    posix_spawn_file_actions_adddup2(&actions, result_fd, result_fd);
    int fd = spawn(&ffmpeg->pid, arguments, &actions, STDIN_FILENO, err);
    if (fd < 0)
        return fd;
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
    ffmpeg->input = (struct output_file){.name = "to ffmpeg", .is_open = true, .fd = fd};
    return 0;
}

int ffmpeg_finish(struct ffmpeg *ffmpeg, int status, struct error *err)
{
    output_abandon(&ffmpeg->input);
    struct error its_error;
    int ended = await_success(ffmpeg->pid, &its_error);
    if (status < 0 && status != FAULT_BROKEN_PIPE)
        return status;
    if (ended < 0)
        return error_set(err, ended, "%s", its_error.text);
    return status < 0 ? error_set(err, FAULT_FAILED, "ffmpeg ended before it had every frame") : 0;
}
