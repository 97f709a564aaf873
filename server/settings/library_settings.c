#include "server/settings/library_settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/settings/assignments.h"

static bool applies(const struct option_spec *option)
{
    static const char *const others[] = {"source", "display", "framebuffer", "monitor",
                                         "window", "help",    "version"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (strcmp(option->name, others[i]) == 0)
            return false;
    }
    return option_is_for(option, COMMAND_SERVE) || strcmp(option->name, "output") == 0;
}

static int add_setting(struct assignments *flags, const char *given, struct error *err)
{
    struct span name = {given, strcspn(given, "=")};
    const char *value = given[name.length] ? given + name.length + 1 : NULL;
    span_skip(&name, "--");
    const struct option_spec *option = option_find(name, COMMAND_SERVE);
    const char *nearest = option ? NULL : option_nearest(name);
    if (nearest)
        return error_set(err, FAULT_INVALID, "unknown setting %.*s; did you mean --%s?",
                         (int)name.length, name.start, nearest);
    if (!option)
        return error_set(err, FAULT_INVALID, "unknown setting %.*s", (int)name.length, name.start);
    if (!applies(option))
        return error_set(err, FAULT_INVALID, "--%s does not apply to a program's own frames",
                         option->name);
    if (option->argument && !value)
        return error_set(err, FAULT_INVALID, "--%s needs a value, as in %s=%s", option->name,
                         option->name, option->argument);
    return assignments_add(flags, option, span_of(value ? value : ""), 0, err);
}

/* The program may change its folder before the recording is finished. */
static int make_absolute(char **path, struct error *err)
{
    if (!*path || **path == '/' || strcmp(*path, "-") == 0)
        return 0;
    char *folder = get_current_dir_name(), *absolute;
    bool is_made = folder && asprintf(&absolute, "%s/%s", folder, *path) >= 0;
    free(folder);
    if (!is_made)
        return error_set(err, FAULT_FAILED, "cannot write %s: %s", *path, strerror(errno));
    free(*path);
    *path = absolute;
    return 0;
}

int library_settings_load(struct settings *out, const char *const *given, struct error *err)
{
    struct invocation invocation = {.command = COMMAND_SERVE};
    struct assignments flags = {.origin = FROM_FLAGS};
    int status = 0;
    for (; given && *given && status == 0; given++)
        status = add_setting(&flags, *given, err);
    if (status == 0)
        status = invocation_settle(&invocation, &flags, err);
    assignments_free(&flags);
    *out = invocation.settings;
    return status < 0 ? status : make_absolute(&out->output, err);
}
