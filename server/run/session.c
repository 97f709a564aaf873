#include "server/run/session.h"

#include <fcntl.h>
#include <paths.h>
#include <poll.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "input/x11/randr.h"
#include "server/run/children.h"

#define POLL_MS 5

struct window_manager {
    char *command[4];
};

/* The first that is installed. Each leaves compositing off, which would only cost time. */
static const struct window_manager window_managers[] = {
    {{"openbox", "--sm-disable"}},
    {{"xfwm4", "--sm-client-disable", "--compositor=off"}},
    {{"metacity", "--sm-disable", "--no-composite"}},
    {{"marco", "--sm-disable", "--no-composite"}},
    {{"icewm"}},
    {{"fluxbox"}},
};

static const char *const accessibility_programs[] = {
    "at-spi-bus-launcher",
    "/usr/libexec/at-spi-bus-launcher",
    "/usr/lib/at-spi-bus-launcher",
    "/usr/lib/at-spi2-core/at-spi-bus-launcher",
};

int session_find(struct session *session, const struct settings *settings, struct error *err)
{
    *session = (struct session){.bus_address_fd = -1, .setup_fd = -1};
    if (!settings->desktop)
        return 0;
    for (size_t i = 0; i < COUNT_OF(window_managers) && !session->manager; i++) {
        if (children_find_program(window_managers[i].command[0], err) == 0)
            session->manager = &window_managers[i];
    }
    for (size_t i = 0; i < COUNT_OF(accessibility_programs); i++) {
        if (!session->accessibility_program &&
            children_find_program(accessibility_programs[i], err) == 0)
            session->accessibility_program = accessibility_programs[i];
    }
    if (!session->manager)
        return error_set(err, FAULT_FAILED,
                         "--desktop needs a window manager: install the package openbox");
    if (!session->accessibility_program || children_find_program("dbus-daemon", err) < 0)
        return error_set(err, FAULT_FAILED,
                         "--desktop needs the accessibility bus: install the package %s",
                         session->accessibility_program ? "dbus-daemon" : "at-spi2-core");
    if (!getpwuid(getuid())) /* as under `docker run --user` */
        return error_set(err, FAULT_FAILED,
                         "--desktop needs D-Bus, which refuses a user with no name: add user %u to "
                         "/etc/passwd",
                         getuid());
    return 0;
}

/* As children_fork. The child is silent, and has the run's variables. */
static pid_t fork_on_display(const struct environment *environment, int *fd, struct error *err)
{
    pid_t pid = children_fork(SIGTERM, fd, err);
    if (pid == 0) {
        children_reset_signals();
        children_redirect(open(_PATH_DEVNULL, O_WRONLY | O_CLOEXEC));
        environment_apply(environment);
    }
    return pid;
}

void session_stop_bus(const struct session *session)
{
    if (session->bus_pid)
        kill(session->bus_pid, SIGTERM);
}

/* On the caller's D-Bus session, a program such as an editor would hand its window to the instance
 * on the caller's desktop. The services that this one starts get the run's display. */
int session_start_bus(struct session *session, const struct environment *environment,
                      struct error *err)
{
    if (environment->shares_bus || children_find_program("dbus-daemon", err) < 0)
        return 0;
    session_stop_bus(session);
    if (session->bus_address_fd >= 0)
        close(session->bus_address_fd);
    pid_t pid = fork_on_display(environment, &session->bus_address_fd, err);
    if (pid == 0) {
        char print_address[32];
        snprintf(print_address, sizeof print_address, "--print-address=%d",
                 dup(session->bus_address_fd));
        execlp("dbus-daemon", "dbus-daemon", "--session", "--nofork", "--nosyslog", print_address,
               NULL);
        _exit(EXIT_FAILURE);
    }
    session->bus_pid = max_int(pid, 0);
    return min_int(pid, 0);
}

void session_read_bus_address(struct session *session, struct environment *environment)
{
    char line[sizeof environment->bus_address] = "";
    ssize_t size = read(session->bus_address_fd, line, sizeof line - 1);
    close(session->bus_address_fd);
    session->bus_address_fd = -1;
    bool is_whole = size > 0 && line[size - 1] == '\n';
    snprintf(environment->bus_address, sizeof environment->bus_address, "%.*s",
             is_whole ? (int)size - 1 : 0, line);
    if (!is_whole)
        log_line("`dbus-daemon --session` did not start, so the command has no session bus");
}

typedef int setup_function(struct x11_connection *conn, struct screen_size size, struct error *err);

static int start_setup(struct session *session, const struct environment *environment,
                       setup_function *function, struct screen_size size, struct error *err)
{
    pid_t pid = fork_on_display(environment, &session->setup_fd, err);
    if (pid != 0)
        return min_int(pid, 0);
    struct x11_connection conn;
    xcb_connection_t *xcb = xcb_connect(NULL, NULL);
    if (xcb_connection_has_error(xcb))
        error_describe(err, "cannot connect to Xvfb");
    else if (x11_connection_open(&conn, xcb, 0, -1, err) == 0 && function(&conn, size, err) == 0)
        *err = (struct error){0};
    (void)!write(session->setup_fd, err, sizeof *err);
    _exit(EXIT_SUCCESS);
}

int session_read_setup(struct session *session, struct error *err)
{
    if (read(session->setup_fd, err, sizeof *err) != sizeof *err)
        error_describe(err, "%s did not start", session->awaited);
    close(session->setup_fd);
    session->setup_fd = -1;
    return err->text[0] ? FAULT_FAILED : 0;
}

static int resize(struct x11_connection *conn, struct screen_size size, struct error *err)
{
    return randr_resize(conn, size.width, size.height, err);
}

int session_start_resize(struct session *session, const struct environment *environment,
                         struct screen_size size, struct error *err)
{
    session->awaited = "Xvfb";
    return start_setup(session, environment, resize, size, err);
}

static bool root_has(struct x11_connection *conn, const char *name)
{
    xcb_atom_t atom = x11_atom(conn, name, true);
    xcb_get_property_reply_t *reply = x11_reply(
        conn,
        xcb_get_property(conn->xcb, false, conn->screen->root, atom, XCB_ATOM_ANY, 0, 0).sequence);
    bool has = reply && reply->type != XCB_NONE;
    free(reply);
    return has;
}

/* A window manager announces itself early, and may overlook a window that comes while it is still
 * starting. It is ready once it has carried out a request to resize one. */
static int await_desktop(struct x11_connection *conn, struct screen_size size, struct error *err)
{
    (void)size;
    xcb_window_t window = xcb_generate_id(conn->xcb);
    xcb_create_window(conn->xcb, 0, window, conn->screen->root, -1, -1, 1, 1, 0,
                      XCB_WINDOW_CLASS_INPUT_ONLY, XCB_COPY_FROM_PARENT, 0, NULL);
    for (; !x11_is_lost(conn); poll(NULL, 0, POLL_MS)) {
        x11_has_recovered(conn);
        if (!root_has(conn, "_NET_SUPPORTING_WM_CHECK") || !root_has(conn, "AT_SPI_BUS"))
            continue;
        xcb_configure_window(conn->xcb, window, XCB_CONFIG_WINDOW_WIDTH, &(uint32_t){2});
        xcb_get_geometry_reply_t *geometry =
            x11_reply(conn, xcb_get_geometry(conn->xcb, window).sequence);
        bool is_resized = geometry && geometry->width == 2;
        free(geometry);
        if (is_resized)
            return 0;
    }
    return error_set(err, FAULT_FAILED, "lost the connection to Xvfb");
}

/* Its files go to the run's folder, so the user's own settings are neither read nor changed. */
static int start_program(pid_t *out, char *const *command, const struct environment *environment,
                         const char *folder, struct error *err)
{
    int fd;
    pid_t pid = fork_on_display(environment, &fd, err);
    if (pid < 0)
        return pid;
    if (pid > 0) {
        close(fd);
        *out = pid;
        return 0;
    }
    static const char *const places[] = {"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME",
                                         "XDG_RUNTIME_DIR"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        setenv(places[i], folder, true);
    setenv("GSETTINGS_BACKEND", "memory", true);
    setenv("NO_AT_BRIDGE", "1", true); /* it would have a second accessibility bus started */
    execvp(command[0], command);
    _exit(EXIT_FAILURE);
}

int session_start_desktop(struct session *session, const struct environment *environment,
                          const char *folder, struct error *err)
{
    char *accessibility[] = {(char *)session->accessibility_program, "--launch-immediately",
                             "--a11y=1", NULL};
    session->awaited = "the window manager or the accessibility bus";
    int status =
        start_program(&session->manager_pid, session->manager->command, environment, folder, err);
    if (status == 0)
        status =
            start_program(&session->accessibility_pid, accessibility, environment, folder, err);
    if (status == 0)
        status = start_setup(session, environment, await_desktop, (struct screen_size){0}, err);
    return status;
}

bool session_ended(struct session *session, pid_t pid, int wait_status, struct error *end)
{
    if (pid == session->bus_pid)
        session->bus_pid = 0;
    bool is_manager = pid == session->manager_pid;
    if (!is_manager && pid != session->accessibility_pid)
        return false;
    *(is_manager ? &session->manager_pid : &session->accessibility_pid) = 0;
    children_describe_end(is_manager ? session->manager->command[0] : "the accessibility bus",
                          wait_status, end);
    return true;
}
