#include "server/run/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"
#include "base/portable.h"
#include "input/program_environment.h"
#include "server/api/faults.h"
#include "server/run/children.h"

/* They name another screen, or the programs that manage it. */
static const char *const other_screen_variables[] = {
    "WAYLAND_DISPLAY",
    "WAYLAND_SOCKET",
    "TILECAST_SOURCE",
    "TILECAST_DISPLAY",
    "TILECAST_FRAMEBUFFER",
    "TILECAST_URL",
    "TILECAST_URL_TOKEN",
    "SESSION_MANAGER",
    "I3SOCK",
    "SWAYSOCK",
    "HYPRLAND_INSTANCE_SIGNATURE",
};

/* They lead to the caller's session bus, or to what lives on it. */
static const char *const shared_bus_variables[] = {
    "DBUS_SESSION_BUS_PID",
    "DBUS_STARTER_ADDRESS",
    "DBUS_STARTER_BUS_TYPE",
    "AT_SPI_BUS_ADDRESS",
};

static const char *const proxies[] = {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"};

static const char *value_of(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

/* It is not enough to unset WAYLAND_DISPLAY, for which libwayland has a default. A backend that is
 * neither, such as Qt's offscreen, stays. */
static void leave_wayland(void)
{
    bool in_wayland = *value_of("WAYLAND_DISPLAY");
    for (const struct toolkit_backend *each = toolkit_backends; each->variable; each++) {
        const char *value = value_of(each->variable);
        if (strstr(value, "wayland") || strcmp(value, "1") == 0 || (in_wayland && !*value))
            setenv(each->variable, each->x11, true);
    }
}

static char *with_host(const char *list, const char *url)
{
    const char *host = url + strlen("http://"), *end = strrchr(url, ':');
    if (*host == '[') {
        host++;
        end--;
    }
    char *longer;
    if (strcmp(list, "*") == 0)
        return strdup(list);
    if (asprintf(&longer, "%s%s%.*s", list, *list ? "," : "", (int)(end - host), host) < 0)
        return NULL;
    return longer;
}

/* A proxy cannot reach our loopback, and must not be handed the token. Programs differ in which
 * spelling they read first, so one that was unset starts from the other. */
static void bypass_proxy(const char *url)
{
    bool has_proxy = false;
    for (size_t i = 0; i < COUNT_OF(proxies); i++)
        has_proxy |= *value_of(proxies[i]) != '\0';
    if (!has_proxy)
        return;
    const char *lower = value_of("no_proxy"), *upper = value_of("NO_PROXY");
    char *new_lower = with_host(*lower ? lower : upper, url);
    char *new_upper = with_host(*upper ? upper : lower, url);
    if (new_lower && new_upper) {
        setenv("no_proxy", new_lower, true);
        setenv("NO_PROXY", new_upper, true);
    }
    free(new_lower);
    free(new_upper);
}

/* With no address at all, programs would look for the caller's bus in XDG_RUNTIME_DIR. */
static void leave_shared_bus(const char *address)
{
    for (size_t i = 0; i < COUNT_OF(shared_bus_variables); i++)
        unsetenv(shared_bus_variables[i]);
    setenv("DBUS_SESSION_BUS_ADDRESS", *address ? address : "disabled:", true);
}

/* Most toolkits offer their trees only if asked to, and GTK 3 and 4 unless asked not to. */
static void offer_accessibility(void)
{
    setenv("ACCESSIBILITY_ENABLED", "1", true);
    setenv("GNOME_ACCESSIBILITY", "1", true);
    setenv("GTK2_MODULES", "gail:atk-bridge", false);
    setenv("QT_ACCESSIBILITY", "1", true);
    setenv("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1", true);
    /* GTK 4 joins the bus when it is idle, which with software OpenGL may not be for seconds. */
    setenv("GSK_RENDERER", "cairo", false);
    unsetenv("NO_AT_BRIDGE");
    unsetenv("GTK_A11Y");
}

void environment_apply(const struct environment *environment)
{
    leave_wayland();
    if (environment->has_accessibility)
        offer_accessibility();
    if (!environment->shares_bus)
        leave_shared_bus(environment->bus_address);
    for (size_t i = 0; i < COUNT_OF(other_screen_variables); i++)
        unsetenv(other_screen_variables[i]);
    setenv("DISPLAY", environment->display, true);
    setenv("TILECAST_RUN_DISPLAY", environment->display, true);
    setenv("XAUTHORITY", environment->authority, true);
    if (!environment->url[0])
        return;
    bypass_proxy(environment->url);
    setenv("TILECAST_URL", environment->url, true);
    setenv("TILECAST_URL_TOKEN", environment->token, true);
}

static _Noreturn void run_when_released(int release_fd, char **arguments)
{
    children_reset_signals();
    struct environment environment;
    if (recv(release_fd, &environment, sizeof environment, 0) != sizeof environment)
        _exit(EXIT_FAILURE);
    environment_apply(&environment);
    execvp(arguments[0], arguments);
    int failure = errno;
    log_line("cannot run %s: %s", arguments[0],
             failure == ENOENT ? "its interpreter is missing" : strerror(failure));
    _exit(failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int command_fork(struct command_process *command, char **arguments, struct error *err)
{
    int fd;
    pid_t pid = children_fork(SIGKILL, &fd, err);
    if (pid < 0)
        return pid;
    if (pid == 0)
        run_when_released(fd, arguments);
    *command = (struct command_process){.pid = pid, .group = getpgrp(), .release_fd = fd};
    return 0;
}

void command_release(struct command_process *command, const struct environment *environment)
{
    send(command->release_fd, environment, sizeof *environment, 0);
    close(command->release_fd);
    command->is_released = true;
}

/* A signal to the group has missed one that did not exist yet, or that has left the group, as
 * timeout(1) does. */
void command_signal(const struct command_process *command, struct forwarded_signal forwarded)
{
    bool has_it =
        forwarded.went_to_group && command->is_released && getpgid(command->pid) == command->group;
    if (command->pid && !has_it)
        kill(command->pid, forwarded.number);
}
