#include "server/formats/ffmpeg.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ARGUMENTS 64
#define PIPE_BYTES (1 << 20)

/* The child's descriptors, from 0. */
enum {
    CHILD_FD_COUNT = 5,
    INHERITED = -1
};

static int spawn_with(pid_t *pid, char **argv, const int fds[CHILD_FD_COUNT])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    /* By way of higher numbers, since one of the sources may be another's place. */
    int spares[CHILD_FD_COUNT], failure = 0;
    for (int i = 0; i < CHILD_FD_COUNT; i++) {
        spares[i] = fds[i] == INHERITED ? -1 : fcntl(fds[i], F_DUPFD_CLOEXEC, CHILD_FD_COUNT);
        if (fds[i] != INHERITED && !failure)
            failure = posix_spawn_file_actions_adddup2(&actions, spares[i], i);
    }
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    if (!failure)
        failure = posix_spawnp(pid, "ffmpeg", &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < CHILD_FD_COUNT; i++) {
        if (spares[i] >= 0)
            close(spares[i]);
    }
    return failure;
}

static int refuse_start(int failure, struct error *err)
{
    if (failure == ENOENT)
        return error_set(err, FAULT_FAILED,
                         "an .mp4 needs ffmpeg, which is not on the PATH: install it, or name an "
                         ".html, which needs nothing");
    return error_set(err, FAULT_FAILED, "cannot run ffmpeg: %s", strerror(failure));
}

/* Puts a pipe on the child's standard input or output, and returns our end of it. */
static int spawn(pid_t *pid, const char *arguments, int fds[CHILD_FD_COUNT], int piped,
                 struct error *err)
{
    char line[1024], *argv[MAX_ARGUMENTS + 1] = {0}, *rest;
    snprintf(line, sizeof line, "ffmpeg -hide_banner -nostdin -v error %s", arguments);
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        argv[i] = strtok_r(i == 0 ? line : NULL, " ", &rest);

    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return refuse_start(errno, err);
    signal(SIGCHLD, SIG_DFL); /* if it was inherited as ignored, the exit status would be lost */
    fds[piped] = ends[piped];
    int failure = spawn_with(pid, argv, fds);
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

/* The caller frees the answer, which is NULL if ffmpeg said nothing. */
static int ask(const char *arguments, char **answer, struct error *err)
{
    pid_t pid = 0;
    int fds[] = {INHERITED, INHERITED, INHERITED, INHERITED, INHERITED};
    int fd = spawn(&pid, arguments, fds, STDOUT_FILENO, err);
    if (fd < 0)
        return fd;
    FILE *file = fdopen(fd, "r");
    size_t capacity = 0;
    if (!file || getdelim(answer, &capacity, '\0', file) < 0) {
        free(*answer);
        *answer = NULL;
    }
    if (file)
        fclose(file);
    else
        close(fd);
    return await_success(pid, err);
}

static const char *choose_encoder(const char *listed)
{
    /* Builds that keep clear of the GPL have only the second. */
    if (strstr(listed, " libx264 "))
        return "libx264 -preset veryfast -crf 20 -bf 0";
    return strstr(listed, " libopenh264 ") ? "libopenh264 -b:v 12M" : NULL;
}

int ffmpeg_probe(struct ffmpeg_abilities *out, struct error *err)
{
    static struct ffmpeg_abilities known;
    char *encoders = NULL, *help = NULL;
    int status = 0;
    if (!known.h264_encoder) {
        status = ask("-encoders", &encoders, err);
        if (status == 0)
            status = ask("-h long", &help, err);
        if (status == 0 && encoders && help)
            known = (struct ffmpeg_abilities){choose_encoder(encoders),
                                              strstr(help, "\n-fps_mode") ? "-fps_mode" : "-vsync"};
    }
    free(encoders);
    free(help);
    *out = known;
    if (status == 0 && !known.h264_encoder)
        return error_set(err, FAULT_UNSUPPORTED,
                         "an .mp4 needs an ffmpeg with libx264 or libopenh264, and the one on the "
                         "PATH has neither");
    return status;
}

int ffmpeg_start(struct ffmpeg *ffmpeg, const char *arguments, int side_input_fd, int result_fd,
                 struct error *err)
{
    int fds[] = {INHERITED, INHERITED, INHERITED, side_input_fd, result_fd};
    int fd = spawn(&ffmpeg->pid, arguments, fds, STDIN_FILENO, err);
    if (fd < 0)
        return fd;
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
    ffmpeg->input = (struct output_file){.name = "to ffmpeg", .is_open = true, .fd = fd};
    return 0;
}

int ffmpeg_finish(struct ffmpeg *ffmpeg, int status, struct error *err)
{
    output_abandon(&ffmpeg->input);
    struct error its_fault;
    int ended = await_success(ffmpeg->pid, &its_fault);
    if (status < 0 && status != FAULT_BROKEN_PIPE)
        return status;
    if (ended < 0)
        return error_set(err, ended, "%s", its_fault.text);
    return status < 0 ? error_set(err, FAULT_FAILED, "ffmpeg ended before it had every frame") : 0;
}
