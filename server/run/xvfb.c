#include "server/run/xvfb.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bytes.h"
#include "server/run/authority.h"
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

/* The command may change its directory, and a link must lead to the file that gets replaced. */
static int make_absolute(const char *path, char out[PATH_MAX], struct error *err)
{
    int fd = open(path, O_RDONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    if (fd < 0 || !realpath(path, out))
        return error_set(err, FAULT_FAILED, "cannot write %s: %s", path, strerror(errno));
    return 0;
}

int xvfb_files_choose(struct xvfb_files *files, const struct settings *settings, struct error *err)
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
    memcpy(files->shared_authority, files->authority, sizeof files->authority);
    return settings->auth_file ? make_absolute(settings->auth_file, files->shared_authority, err)
                               : 0;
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

static bool is_served(int display)
{
    char name[16];
    snprintf(name, sizeof name, ":%d", display);
    int fd = x11_socket_connect(name, SOCK_NONBLOCK);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

static bool has_fixed_display(const struct settings *settings)
{
    return settings->server_num >= 0 && !settings->auto_servernum;
}

/* By default at random, so that runs that start together seldom meet. */
static int choose_display(const struct settings *settings, int tried, struct error *err)
{
    int wanted = settings->server_num;
    if (has_fixed_display(settings) && is_served(wanted))
        return error_set(err, FAULT_BUSY, "display :%d is in use; -a takes the next free one",
                         wanted);
    if (has_fixed_display(settings))
        return wanted;
    struct secret chance = secret_new();
    int first = wanted < 0 ? FIRST_DISPLAY : max_int(wanted, tried + 1);
    int start = wanted < 0 ? chance.bytes[0] << 8 | chance.bytes[1] : 0;
    for (int i = 0; i < DISPLAY_COUNT; i++) {
        int display = first + (start + i) % DISPLAY_COUNT;
        if (!is_taken(display))
            return display;
    }
    return error_set(err, FAULT_BUSY, "no display is free: /tmp/.X11-unix has a socket for each");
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

static bool has_argument(const struct settings *settings, const char *word)
{
    for (size_t i = 0; i < settings->xvfb_arguments.count; i++) {
        if (strcmp(settings->xvfb_arguments.items[i], word) == 0)
            return true;
    }
    return false;
}

static _Noreturn void exec_xvfb(const struct xvfb *xvfb, int log_fd)
{
    const struct settings *settings = xvfb->settings;
    struct screen_size size = settings->max_size;
    char display[16], screen[48], ready[16];
    snprintf(display, sizeof display, ":%d", xvfb->display);
    snprintf(screen, sizeof screen, "%dx%dx%d", size.width, size.height, size.depth);
    snprintf(ready, sizeof ready, "%d", dup(xvfb->ready_fd));
    children_reset_signals();
    children_redirect(log_fd);
    bool shares_screen = screen_fits_in_file(size) && !has_argument(settings, "-fbdir") &&
                         !has_argument(settings, "-shmem");
    if (shares_screen)
        keep_screen_in_memory(xvfb->files->framebuffer);
    /* Clients render their own OpenGL, so the server's Mesa needs no threads and no cache. */
    setenv("LP_NUM_THREADS", "0", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);

    /* -s 0 keeps the screen from going black. With -displayfd it takes no lock file. Of two
     * arguments the later wins, so the user's go between these. */
    const char *first[] = {"Xvfb", display, "-screen", "0", screen, "-noreset", "-s", "0"};
    const char *last[] = {"-auth",
                          xvfb->files->authority,
                          settings->listen_tcp ? "-listen" : "-nolisten",
                          "tcp",
                          "-displayfd",
                          ready,
                          shares_screen ? "-fbdir" : NULL,
                          xvfb->files->folder,
                          NULL};
    const struct text_list *own = &settings->xvfb_arguments;
    struct bytes words = {0};
    struct error err;
    if (bytes_append(&words, first, sizeof first, &err) == 0 &&
        bytes_append(&words, own->items, own->count * sizeof *own->items, &err) == 0 &&
        bytes_append(&words, last, sizeof last, &err) == 0)
        execvp("Xvfb", (char **)words.data);
    perror("Xvfb");
    _exit(EXIT_FAILURE);
}

/* Opening /dev/stdout fails if that is a socket, and writes over the command's output if a file. */
static int open_log(const struct xvfb *xvfb, struct error *err)
{
    const char *given = xvfb->settings->error_file, *path = given ? given : xvfb->files->log;
    int fd = strcmp(path, "/dev/stdout") == 0 ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
             : strcmp(path, "/dev/stderr") == 0
                 ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)
                 : open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (given ? O_APPEND : O_TRUNC), 0666);
    return fd >= 0 ? fd
                   : error_set(err, FAULT_FAILED, "cannot write %s: %s", path, strerror(errno));
}

int xvfb_find(struct error *err)
{
    if (children_find_program("Xvfb", err) == 0)
        return 0;
    return error_set(err, FAULT_FAILED,
                     "%s; install xvfb (Debian, Ubuntu) or xorg-x11-server-Xvfb (Fedora)",
                     err->text);
}

int xvfb_start(struct xvfb *xvfb, const struct xvfb_files *files, const struct settings *settings,
               int tried, struct error *err)
{
    *xvfb = (struct xvfb){.display = choose_display(settings, tried, err),
                          .cookie = secret_new(),
                          .files = files,
                          .settings = settings};
    unlink(files->authority);
    if (xvfb->display < 0 || authority_set(files->authority, xvfb->display, &xvfb->cookie, err) < 0)
        return FAULT_FAILED;
    int log_fd = open_log(xvfb, err);
    if (log_fd < 0)
        return log_fd;
    pid_t pid = children_fork(SIGTERM, &xvfb->ready_fd, err);
    if (pid == 0)
        exec_xvfb(xvfb, log_fd);
    close(log_fd);
    if (pid < 0)
        return pid;
    xvfb->pid = pid;
    return 0;
}

int xvfb_share_cookie(struct xvfb *xvfb, struct error *err)
{
    if (!xvfb->settings->auth_file)
        return 0;
    int status =
        authority_set_shared(xvfb->files->shared_authority, xvfb->display, &xvfb->cookie, err);
    xvfb->has_shared_cookie = status == 0;
    return status;
}

/* The end of the log as one line, without the marks that X puts before its errors. */
static void append_log(const struct xvfb *xvfb, struct error *end)
{
    char tail[LOG_TAIL_BYTES + 1] = "";
    FILE *log = fopen(xvfb->files->log, "re");
    if (xvfb->settings->error_file)
        error_describe(end, "%s; its output went to %s", end->text, xvfb->settings->error_file);
    if (!log)
        return;
    fseek(log, -LOG_TAIL_BYTES, SEEK_END); /* in a shorter one it stays at the start */
    tail[fread(tail, 1, LOG_TAIL_BYTES, log)] = '\0';
    fclose(log);
    char *fatal = strstr(tail, "Fatal server error:"); /* which may follow a page of usage */
    char line[sizeof tail + 1] = "", *at = line, *rest = fatal ? fatal : tail;
    for (char *word; (word = strsep(&rest, " \t\n"));) {
        if (*word && strcmp(word, "(EE)") != 0)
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
    if (xvfb->has_shared_cookie)
        authority_set_shared(xvfb->files->shared_authority, xvfb->display, NULL,
                             &(struct error){0});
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
    bool can_move = !has_fixed_display(xvfb->settings), is_beaten = is_served(xvfb->display);
    xvfb_ended(xvfb, wait_status, "Xvfb did not start: it", err);
    is_beaten |= strstr(err->text, "already running") != NULL;
    return can_move && is_beaten ? FAULT_RETRY : FAULT_FAILED;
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
