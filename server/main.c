#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "server/api/faults.h"
#include "server/commands/commands.h"
#include "server/run/run.h"
#include "server/serve.h"
#include "server/settings/help.h"

static command_function *const commands[COMMAND_COUNT] = {
    [COMMAND_SHOT] = command_shot,     [COMMAND_ENCODE] = command_encode,
    [COMMAND_DECODE] = command_decode, [COMMAND_ANALYZE] = command_analyze,
    [COMMAND_DIFF] = command_diff,     [COMMAND_MCP] = command_mcp,
};

static int describe_program(const struct invocation *call, struct error *err)
{
    if (!call->wants_help)
        puts("tilecast " TILECAST_VERSION);
    else if (call->command_given)
        help_print_command(stdout, call->command);
    else
        help_print_all(stdout);
    if (fflush(stdout) != 0)
        return error_set(err, FAULT_FAILED, "cannot write to standard output: %s", strerror(errno));
    return EXIT_SUCCESS;
}

/* Unless XAUTHORITY is set, libXau keeps the default in a buffer that all threads share, and frees
 * that at exit, when an attempt to connect may still be under way. */
static void default_xauthority(void)
{
    const char *home = getenv("HOME");
    char path[PATH_MAX];
    if (home && snprintf(path, sizeof path, "%s/.Xauthority", home) < (int)sizeof path)
        setenv("XAUTHORITY", path, false);
}

/* Returns the exit status, or an error. */
static int run(const struct invocation *call, struct error *err)
{
    if (call->wants_help || call->wants_version)
        return describe_program(call, err);

    /* A reader or an X server that goes away is an error to handle, not the end of the process. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if it was inherited as ignored, children would leave no status */
    default_xauthority();
    progress_enable();
    if (call->command == COMMAND_SERVE)
        return serve_run(&call->settings);
    if (call->command == COMMAND_RUN)
        return run_command(call, err);
    int status = commands[call->command](call, err);
    progress_erase();
    return status >= 0 || status == FAULT_BROKEN_PIPE ? EXIT_SUCCESS : status;
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* a write past `ulimit -f` then fails, and is reported */
    struct invocation call;
    struct error err;
    int status = invocation_load(&call, argc, argv, &err);
    if (status >= 0)
        status = run(&call, &err);
    if (status < 0) {
        log_line("%s", err.text);
        status = fault_report(status, &err).exit_status;
    }
    settings_free(&call.settings);
    return status;
}
