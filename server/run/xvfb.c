#include "server/run/xvfb.h"

#include <X11/Xauth.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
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

#define LOG_TAIL_BYTES 300
#define XWD_HEADER_MAX_BYTES 65536

static int refuse_folder(const char *place, struct error *err)
{
    return error_set(err, FAULT_FAILED,
                     "cannot make a temporary folder in %s: %s; TMPDIR names the place", place,
                     strerror(errno));
}

int xvfb_files_choose(struct xvfb_files *files, struct error *err)
{
    const char *given = getenv("TMPDIR"), *place = given && *given ? given : P_tmpdir;
    char absolute[PATH_MAX]; /* the command may change its directory */
    if (!realpath(place, absolute))
        return refuse_folder(place, err);
    int length = snprintf(files->folder, sizeof files->folder, "%s/tilecast-run-%.12s", absolute,
                          secret_new().hex);
    if (length >= (int)sizeof files->folder) {
        errno = ENAMETOOLONG;
        return refuse_folder(place, err);
    }
    snprintf(files->authority, sizeof files->authority, "%s/Xauthority", files->folder);
    snprintf(files->log, sizeof files->log, "%s/Xvfb.log", files->folder);
    snprintf(files->framebuffer, sizeof files->framebuffer, "%s/Xvfb_screen0", files->folder);
    return 0;
}

int xvfb_files_make_folder(const struct xvfb_files *files, struct error *err)
{
    if (mkdir(files->folder, S_IRWXU) == 0)
        return 0;
    return error_set(err, FAULT_FAILED,
                     "cannot make the temporary folder %s: %s; TMPDIR names the place",
                     files->folder, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

/* The command's xauth may have put more files there. */
void xvfb_files_remove(const struct xvfb_files *files)
{
    nftw(files->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

struct socket_path {
    char path[32];
};

static struct socket_path socket_of(int display)
{
    struct socket_path place;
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

/* One entry as xauth writes it, and one for a client under another host name. */
static int write_authority(const char *path, int display, struct error *err)
{
    char host[HOST_NAME_MAX + 1] = "", number[16], protocol[] = "MIT-MAGIC-COOKIE-1";
    gethostname(host, sizeof host);
    snprintf(number, sizeof number, "%d", display);
    struct secret cookie = secret_new();
    Xauth local = {.family = FamilyLocal,
                   .address = host,
                   .address_length = strlen(host),
                   .number = number,
                   .number_length = strlen(number),
                   .name = protocol,
                   .name_length = strlen(protocol),
                   .data = (char *)cookie.bytes,
                   .data_length = sizeof cookie.bytes};
    Xauth wild = local;
    wild.family = FamilyWild;
    wild.address_length = 0;
    FILE *file = fopen(path, "we");
    bool written = file && fchmod(fileno(file), S_IRUSR | S_IWUSR) == 0 &&
                   XauWriteAuth(file, &local) && XauWriteAuth(file, &wild);
    if (!file || fclose(file) != 0 || !written)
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

static _Noreturn void exec_xvfb(const struct xvfb *xvfb, struct screen_size size)
{
    char display[16], screen[48], ready[16];
    snprintf(display, sizeof display, ":%d", xvfb->display);
    snprintf(screen, sizeof screen, "%dx%dx%d", size.width, size.height, size.depth);
    snprintf(ready, sizeof ready, "%d", dup(xvfb->ready_fd));
    children_reset_signals();
    children_redirect(open(xvfb->files->log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    bool shares_screen = screen_fits_in_file(size);
    if (shares_screen)
        keep_screen_in_memory(xvfb->files->framebuffer);
    /* Clients render their own OpenGL, so the server's Mesa needs no threads and no cache. */
    setenv("LP_NUM_THREADS", "0", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    /* With -displayfd it takes no lock file. -s 0 keeps the screen from going black. */
    execlp("Xvfb", "Xvfb", display, "-screen", "0", screen, "-auth", xvfb->files->authority,
           "-nolisten", "tcp", "-noreset", "-s", "0", "-displayfd", ready,
           shares_screen ? "-fbdir" : NULL, xvfb->files->folder, NULL);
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

int xvfb_start(struct xvfb *xvfb, const struct xvfb_files *files, struct screen_size size,
               struct error *err)
{
    *xvfb = (struct xvfb){.display = choose_display(err), .files = files};
    if (xvfb->display < 0 || write_authority(files->authority, xvfb->display, err) < 0)
        return FAULT_FAILED;
    pid_t pid = children_fork(SIGTERM, &xvfb->ready_fd, err);
    if (pid == 0)
        exec_xvfb(xvfb, size);
    if (pid < 0)
        return pid;
    xvfb->pid = pid;
    return 0;
}

/* The end of the log as one line, without the marks that X puts before its errors. */
static void append_log(const struct xvfb *xvfb, struct error *end)
{
    char tail[LOG_TAIL_BYTES + 1] = "";
    FILE *log = fopen(xvfb->files->log, "re");
    if (!log)
        return;
    fseek(log, -LOG_TAIL_BYTES, SEEK_END); /* in a shorter one it stays at the start */
    tail[fread(tail, 1, LOG_TAIL_BYTES, log)] = '\0';
    fclose(log);
    char line[sizeof tail + 1] = "", *at = line, *rest;
    for (char *word = strtok_r(tail, " \t\n", &rest); word; word = strtok_r(NULL, " \t\n", &rest)) {
        if (strcmp(word, "(EE)") != 0)
            at = stpcpy(stpcpy(at, " "), word);
    }
    if (line[0])
        error_describe(end, "%s:%s", end->text, line);
}

void xvfb_ended(struct xvfb *xvfb, int wait_status, const char *subject, struct error *end)
{
    if (xvfb->is_ready && WIFSIGNALED(wait_status))
        unlink(socket_of(xvfb->display).path);
    children_describe_end(subject, wait_status, end);
    if (!WIFSIGNALED(wait_status) || WTERMSIG(wait_status) != SIGKILL)
        append_log(xvfb, end);
    close(xvfb->ready_fd);
    *xvfb = (struct xvfb){0};
}

int xvfb_read_ready(struct xvfb *xvfb, struct error *err)
{
    char number[16];
    xvfb->is_ready = read(xvfb->ready_fd, number, sizeof number) > 0;
    if (xvfb->is_ready)
        return 0;
    int wait_status = 0;
    waitpid(xvfb->pid, &wait_status, 0);
    xvfb_ended(xvfb, wait_status, "Xvfb did not start: it", err);
    return strstr(err->text, "already running") ? FAULT_RETRY : FAULT_FAILED;
}

/* It has nothing to save, so it need not take its time, and it may be frozen. */
void xvfb_stop(struct xvfb *xvfb)
{
    if (!xvfb->is_ready)
        return;
    int wait_status = 0;
    kill(xvfb->pid, SIGKILL);
    waitpid(xvfb->pid, &wait_status, 0);
    xvfb_ended(xvfb, wait_status, "Xvfb", &(struct error){0});
}
