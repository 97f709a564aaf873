#include "input/program_environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/portable.h"

const struct toolkit_backend toolkit_backends[] = {
    {"XDG_SESSION_TYPE", "x11"},
    {"GDK_BACKEND", "x11"},
    {"QT_QPA_PLATFORM", "xcb"},
    {"SDL_VIDEODRIVER", "x11"},
    {"MOZ_ENABLE_WAYLAND", "0"},
    {"ELECTRON_OZONE_PLATFORM_HINT", "x11"},
    {0},
};

/* The starts of the server's settings, and of what systemd hands to a service. */
static const char *const private_prefixes[] = {
    "TILECAST_",   "CREDENTIALS_DIRECTORY=", "LISTEN_FD",
    "LISTEN_PID=", "NOTIFY_SOCKET=",         "WAYLAND_SOCKET=",
};

static const char *const session_variables[] = {"DISPLAY", "WAYLAND_DISPLAY", "AT_SPI_BUS_ADDRESS",
                                                "SESSION_MANAGER"};

static char **variables_of(const struct program_environment *environment, size_t *count)
{
    *count = environment->variables.size / sizeof(char *);
    return (char **)environment->variables.data;
}

/* Takes `variable`, which is NULL if memory ran out. */
static int add(struct program_environment *environment, char *variable, struct error *err)
{
    int status = variable ? bytes_append(&environment->variables, &variable, sizeof variable, err)
                          : error_no_memory(err);
    if (status < 0)
        free(variable);
    return status;
}

static void unset(struct program_environment *environment, const char *name)
{
    size_t count, length = strlen(name);
    char **variables = variables_of(environment, &count);
    for (size_t i = count; i-- > 0;) {
        if (strncmp(variables[i], name, length) == 0 && variables[i][length] == '=') {
            free(variables[i]);
            variables[i] = variables[--count];
        }
    }
    environment->variables.size = count * sizeof *variables;
}

static int set(struct program_environment *environment, const char *name, const char *value,
               struct error *err)
{
    unset(environment, name);
    char *variable;
    return add(environment, asprintf(&variable, "%s=%s", name, value) < 0 ? NULL : variable, err);
}

static bool is_private(const char *variable)
{
    for (size_t i = 0; i < COUNT_OF(private_prefixes); i++) {
        if (strncmp(variable, private_prefixes[i], strlen(private_prefixes[i])) == 0)
            return true;
    }
    return false;
}

static const char *value_of(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

/* Whether the variables of this process would lead a program to another display. Given both kinds,
 * each toolkit makes its own choice. */
static bool leads_elsewhere(const struct display_address *display)
{
    const char *own = value_of("DISPLAY");
    if (display->kind == DISPLAY_WAYLAND)
        return strcmp(source_of_session(own, display->name), "auto") == 0;
    if (*value_of("WAYLAND_DISPLAY"))
        return true;
    char own_socket[SOCKET_NAME_BYTES], socket[SOCKET_NAME_BYTES];
    x11_socket_path(own, own_socket);
    x11_socket_path(display->name, socket);
    return *own && (*socket ? strcmp(own_socket, socket) : strcmp(own, display->name)) != 0;
}

/* On the other desktop's bus, an editor would hand its window to the instance there. */
static int leave_session(struct program_environment *environment, enum display_kind kind,
                         struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(session_variables); i++)
        unset(environment, session_variables[i]);
    int status = set(environment, "DBUS_SESSION_BUS_ADDRESS", "disabled:", err);
    for (const struct toolkit_backend *each = toolkit_backends; each->variable && status == 0;
         each++) {
        if (kind == DISPLAY_X11)
            status = set(environment, each->variable, each->x11, err);
        else
            unset(environment, each->variable);
    }
    return status;
}

static int lead_to(struct program_environment *environment, const struct display_address *display,
                   struct error *err)
{
    bool is_x11 = display->kind == DISPLAY_X11;
    if (!is_x11 && display->kind != DISPLAY_WAYLAND) /* the portal is that of our own session */
        return 0;
    const char *name = display->name;
    if (strncmp(name, "unix/:", strlen("unix/:")) == 0) /* which some toolkits take for a host */
        name = strchr(name, ':');
    int status = leads_elsewhere(display) ? leave_session(environment, display->kind, err) : 0;
    return status < 0 ? status
                      : set(environment, is_x11 ? "DISPLAY" : "WAYLAND_DISPLAY", name, err);
}

int program_environment_make(struct program_environment *out, const struct display_address *display,
                             struct error *err)
{
    const char *folder = getenv("TMPDIR");
    snprintf(out->temporary_folder, sizeof out->temporary_folder, "%s",
             folder && *folder ? folder : P_tmpdir);
    int status = 0;
    for (char **variable = environ; *variable && status == 0; variable++)
        status = is_private(*variable) ? 0 : add(out, strdup(*variable), err);
    if (status == 0)
        status = lead_to(out, display, err);
    return status < 0 ? status
                      : bytes_append(&out->variables, &(char *){NULL}, sizeof(char *), err);
}

void program_environment_free(struct program_environment *environment)
{
    size_t count;
    char **variables = variables_of(environment, &count);
    for (size_t i = 0; i < count; i++)
        free(variables[i]);
    bytes_free(&environment->variables);
}
