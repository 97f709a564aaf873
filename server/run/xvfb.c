#include "server/run/xvfb.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/api/secret.h"
#include "server/run/children.h"

/* Clear of real screens, of ssh's and of xvfb-run's. Left to itself Xvfb starts at :0, and replaces
 * the socket of a server that it cannot see, as when a container shares /tmp/.X11-unix. */
#define FIRST_DISPLAY 400
#define DISPLAY_COUNT 4000

#define FAMILY_LOCAL 256
#define FAMILY_WILD 0xffff
#define LOG_TAIL_BYTES 300
#define XWD_HEADER_MAX_BYTES 65536

struct place {
    char path[32];
};

static struct place socket_of(int display)
{
    struct place place;
    snprintf(place.path, sizeof place.path, "/tmp/.X11-unix/X%d", display);
    return place;
}

static bool is_taken(int display)
{
    char lock[32];
    snprintf(lock, sizeof lock, "/tmp/.X%d-lock", display);
    return access(lock, F_OK) == 0 || access(socket_of(display).path, F_OK) == 0;
}

/* At random, so that runs that start together seldom meet. */
static int choose_display(struct error *err)
{
    struct secret chance = secret_new();
    int start = chance.bytes[0] << 8 | chance.bytes[1];
    for (int i = 0; i < DISPLAY_COUNT; i++) {
        int display = FIRST_DISPLAY + (start + i) % DISPLAY_COUNT;
        if (!is_taken(display))
            return display;
    }
    return error_set(err, FAULT_BUSY, "no display is free: /tmp/.X11-unix has a socket for each");
}

static void put_number(FILE *file, size_t number)
{
    fputc((int)(number >> 8), file);
    fputc((int)(number & 0xff), file);
}

static void put_field(FILE *file, const void *data, size_t size)
{
    put_number(file, size);
    fwrite(data, 1, size, file);
}

static void put_entry(FILE *file, size_t family, const char *host, int display,
                      const struct secret *cookie)
{
    static const char protocol[] = "MIT-MAGIC-COOKIE-1";
    char number[16];
    put_number(file, family);
    put_field(file, host, strlen(host));
    put_field(file, number, (size_t)snprintf(number, sizeof number, "%d", display));
    put_field(file, protocol, strlen(protocol));
    put_field(file, cookie->bytes, sizeof cookie->bytes);
}

/* One entry as xauth writes it, and one for a client under another host name. */
static int write_authority(const char *path, int display, struct error *err)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    struct secret cookie = secret_new();
    FILE *file = fopen(path, "we");
    if (file) {
        fchmod(fileno(file), S_IRUSR | S_IWUSR);
        put_entry(file, FAMILY_LOCAL, host, display, &cookie);
        put_entry(file, FAMILY_WILD, "", display, &cookie);
    }
    if (!file || fclose(file) != 0)
        return error_set(err, FAULT_FAILED, "cannot write %s: %s", path, strerror(errno));
    return 0;
}

/* A link leads Xvfb to a file in memory. One on a disk would be written out again and again. */
static void keep_screen_in_memory(const char *path)
{
    char target[64];
    snprintf(target, sizeof target, "/proc/%d/fd/%d", getpid(), memfd_create("screen", 0));
    struct stat file;
    unlink(path);
    if (stat(target, &file) == 0 && S_ISREG(file.st_mode) && file.st_nlink == 0 &&
        symlink(target, path) < 0)
        perror(path);
}

/* Past `ulimit -f`, Xvfb would die as it makes the file. */
static bool screen_fits_in_file(struct screen_size size)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    return limit.rlim_cur >= (rlim_t)size.width * (rlim_t)size.height * 4 + XWD_HEADER_MAX_BYTES;
}

static _Noreturn void become_xvfb(const struct xvfb *xvfb, struct screen_size size)
{
    char display[16], screen[48], ready[16];
    snprintf(display, sizeof display, ":%d", xvfb->display);
    snprintf(screen, sizeof screen, "%dx%dx%d", size.width, size.height, size.depth);
    snprintf(ready, sizeof ready, "%d", dup(xvfb->ready_fd));
    children_reset_signals();
    children_redirect(open(xvfb->folder->log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    bool shares_screen = screen_fits_in_file(size);
    if (shares_screen)
        keep_screen_in_memory(xvfb->folder->framebuffer);
    /* Clients render their own OpenGL, so the server's Mesa needs no threads and no cache. */
    setenv("LP_NUM_THREADS", "0", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    /* With -displayfd it takes no lock file. -s 0 keeps the screen from going black. */
    execlp("Xvfb", "Xvfb", display, "-screen", "0", screen, "-auth", xvfb->folder->authority,
           "-nolisten", "tcp", "-noreset", "-s", "0", "-displayfd", ready,
           shares_screen ? "-fbdir" : NULL, xvfb->folder->path, NULL);
    perror("Xvfb");
    _exit(EXIT_FAILURE);
}

int xvfb_find(struct error *err)
{
    if (children_find_program("Xvfb", err) == 0)
        return 0;
    return error_set(err, FAULT_FAILED,
                     "%s; install xvfb (Debian, Ubuntu) or xorg-x11-server-Xvfb (Fedora)",
                     err->text);
}

int xvfb_start(struct xvfb *xvfb, const struct folder *folder, struct screen_size size,
               struct error *err)
{
    *xvfb = (struct xvfb){.display = choose_display(err), .folder = folder};
    if (xvfb->display < 0 || write_authority(folder->authority, xvfb->display, err) < 0)
        return FAULT_FAILED;
    pid_t pid = children_fork_with_pipe(0, &xvfb->ready_fd, err);
    if (pid == 0)
        become_xvfb(xvfb, size);
    if (pid < 0)
        return pid;
    xvfb->pid = pid;
    return 0;
}

/* The end of the log as one line, without the marks that X puts before its errors. */
static void append_log(const struct xvfb *xvfb, struct error *end)
{
    char tail[LOG_TAIL_BYTES + 1] = "";
    FILE *log = fopen(xvfb->folder->log, "re");
    if (!log)
        return;
    fseek(log, -LOG_TAIL_BYTES, SEEK_END); /* in a shorter one it stays at the start */
    tail[fread(tail, 1, LOG_TAIL_BYTES, log)] = '\0';
    fclose(log);
    const char *separator = ": ";
    char *rest;
    for (char *word = strtok_r(tail, " \t\n", &rest); word; word = strtok_r(NULL, " \t\n", &rest)) {
        if (strcmp(word, "(EE)") == 0)
            continue;
        error_describe(end, "%s%s%s", end->text, separator, word);
        separator = " ";
    }
}

struct error xvfb_bury(struct xvfb *xvfb, int wait_status)
{
    if (xvfb->is_ready && WIFSIGNALED(wait_status))
        unlink(socket_of(xvfb->display).path);
    struct error end = children_describe_end(wait_status);
    if (!WIFSIGNALED(wait_status) || WTERMSIG(wait_status) != SIGKILL)
        append_log(xvfb, &end);
    close(xvfb->ready_fd);
    *xvfb = (struct xvfb){0};
    return end;
}

int xvfb_confirm(struct xvfb *xvfb, struct error *err)
{
    char number[16];
    xvfb->is_ready = read(xvfb->ready_fd, number, sizeof number) > 0;
    if (xvfb->is_ready)
        return 0;
    int wait_status = 0;
    waitpid(xvfb->pid, &wait_status, 0);
    struct error end = xvfb_bury(xvfb, wait_status);
    return error_set(err, strstr(end.text, "already running") ? FAULT_RETRY : FAULT_FAILED,
                     "Xvfb did not start: it %s", end.text);
}

/* It has nothing to save, so it need not take its time, and it may be frozen. */
void xvfb_stop(struct xvfb *xvfb)
{
    if (!xvfb->is_ready)
        return;
    int wait_status = 0;
    kill(xvfb->pid, SIGKILL);
    waitpid(xvfb->pid, &wait_status, 0);
    xvfb_bury(xvfb, wait_status);
}
