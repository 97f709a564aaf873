#include "server/settings/invocation.h"

#include <stdlib.h>
#include <string.h>

#include "server/formats/file_type.h"
#include "server/settings/assignments.h"
#include "server/settings/host_environment.h"
#include "server/settings/option_value.h"
#include "server/settings/run_settings.h"
#include "server/settings/whole_file.h"

#define CONTROL_TOKEN_MIN_BYTES 16

static int read_config(struct assignments *file, const struct assignment *config,
                       enum command command, struct error *err)
{
    if (!config)
        return 0;
    char *text;
    file->path = config->text;
    int status = whole_file_text(file->path, &text, err);
    if (status < 0)
        return error_set(err, status, "config: %s", err->text);
    status = assignments_read_file(file, text, command, err);
    free(text);
    return status;
}

static int read_settings(struct settings *settings, const struct assignments *flags,
                         enum command command, struct error *err)
{
    struct assignments defaults = {.origin = FROM_FLAGS};
    struct assignments file = {.origin = FROM_FILE};
    struct assignments environment = {.origin = FROM_ENVIRONMENT};
    int status = assignments_read_defaults(&defaults, command, err);
    if (status == 0)
        status = assignments_read_environment(&environment, command, err);
    if (status == 0) {
        const struct assignment *config = assignments_find(flags, "config");
        status = read_config(&file, config ? config : assignments_find(&environment, "config"),
                             command, err);
    }
    const struct assignments *weakest_first[] = {&defaults, &file, &environment, flags};
    for (size_t i = 0; i < COUNT_OF(weakest_first) && status == 0; i++)
        status = assignments_apply(weakest_first[i], settings, err);
    settings->wait.awaits_window = settings->view.title[0] && assignments_find(flags, "timeout");
    assignments_free(&defaults);
    assignments_free(&file);
    assignments_free(&environment);
    return status;
}

static int read_named_file(const char *name, const char *path, char **out, struct error *err)
{
    int status = path ? whole_file_text(path, out, err) : 0;
    return status < 0 ? error_set(err, status, "%s: %s", name, err->text) : 0;
}

static int read_secret(const char *name, const char *path, char **out, struct error *err)
{
    char *text = NULL;
    int status = read_named_file(name, path, &text, err);
    if (text && (status = option_value_set_secret(path, text, out, err)) < 0)
        error_set(err, status, "%s: %s", name, err->text);
    free(text);
    return status;
}

static int check_control(const struct settings *settings, struct error *err)
{
    const char *token = settings->control_token;
    if (token && strlen(token) < CONTROL_TOKEN_MIN_BYTES)
        return error_set(err, FAULT_INVALID,
                         "the control token is too short: it needs %d characters or more, such as "
                         "`openssl rand -hex 24` prints",
                         CONTROL_TOKEN_MIN_BYTES);
    if (token && settings->token && strcmp(settings->token, token) == 0)
        return error_set(err, FAULT_INVALID,
                         "the control token is the same as the view token, so every viewer could "
                         "type: give each its own");
    if (settings_confined(settings))
        return error_set(err, FAULT_INVALID,
                         "control cannot go with --crop, --monitor or --window, since keys "
                         "cannot be confined to a part of the screen");
    return 0;
}

static int read_tokens(struct settings *settings, struct error *err)
{
    int status = read_secret("token-file", settings->token_file, &settings->token, err);
    if (status == 0)
        status = read_secret("control-token-file", settings->control_token_file,
                             &settings->control_token, err);
    settings->control |= settings->control_token != NULL;
    return status == 0 && settings->control ? check_control(settings, err) : status;
}

static int read_tls_files(struct settings *settings, struct error *err)
{
    if (!settings->tls_cert != !settings->tls_key)
        return error_set(err, FAULT_INVALID, "HTTPS needs both --tls-cert and --tls-key");
    int status = read_named_file("tls-cert", settings->tls_cert, &settings->tls_cert_pem, err);
    if (status < 0)
        return status;
    return read_named_file("tls-key", settings->tls_key, &settings->tls_key_pem, err);
}

static int prepare_serving(struct settings *settings, enum command command, struct error *err)
{
    int status = read_tokens(settings, err);
    if (status == 0)
        status = read_tls_files(settings, err);
    if (status == 0)
        status = listen_address_resolve(&settings->listen, err);
    if (status < 0 || listen_address_is_private(&settings->listen) || settings->token ||
        settings->no_auth || command == COMMAND_RUN) /* which makes a token */
        return status;
    return error_set(err, FAULT_INVALID,
                     "listening on %s would show the screen to anyone who can reach it: give "
                     "--token or --token-file, or else --no-auth",
                     settings->listen.host);
}

/* A flag that names a screen beats an inherited URL, and so does a display from anywhere. */
static int prepare_mcp(struct settings *settings, const struct assignments *flags,
                       struct error *err)
{
    bool captures = settings->display || assignments_find(flags, "source") ||
                    assignments_find(flags, "framebuffer");
    if (captures && !assignments_find(flags, "url")) {
        free(settings->url);
        settings->url = NULL;
    }
    settings->max_clients = 1;
    return settings->control ? check_control(settings, err) : 0;
}

#define CAPTURES_THERE                                                                             \
    "cannot go with --url or TILECAST_URL, since that server does the capturing: start the "       \
    "server with it, or give --display to capture here"

static bool writes_png(const struct settings *settings, enum command command)
{
    enum file_type type = file_type_of(settings->output);
    bool pipes_ppm =
        command == COMMAND_DECODE && settings->output && !strcmp(settings->output, "-");
    return !pipes_ppm && type != FILE_TYPE_JPEG && type != FILE_TYPE_PPM &&
           type != FILE_TYPE_HTML && type != FILE_TYPE_MP4;
}

static bool takes_every_frame(const char *source, enum command command)
{
    struct span spec = span_of(source);
    return (command == COMMAND_ENCODE || command == COMMAND_ANALYZE) &&
           (span_skip(&spec, "y4m:") || span_skip(&spec, "stream:"));
}

/* Refuses a flag that the other settings would leave without effect. Variables and files are shared
 * by many calls, so only those of their settings that confine the view are held to this. */
static int check_conflicts(const struct assignments *flags, enum command command,
                           const struct settings *settings, struct error *err)
{
    if (settings->url && settings_confined(settings)) {
        const char *target = view_params_target(&settings->view);
        return error_set(err, FAULT_INVALID, "the setting %s " CAPTURES_THERE,
                         target ? target : "crop");
    }
    const struct view_shape *shape = &settings->view.shape;
    const char *source = settings->source ? settings_source_options(settings).spec : "";
    bool takes_input = command == COMMAND_RUN ? !settings_confined(settings) : settings->control;
    const struct {
        const char *names[8];
        bool has_no_effect;
        const char *reason;
    } rules[] = {
        {{"display", "source", "framebuffer"},
         settings->url,
         "cannot go with --url: give one of them"},
        {{"fps", "engine", "gpu", "threads"}, settings->url, CAPTURES_THERE},
        {{"url-token"}, !settings->url, "needs --url"},
        {{"display"}, strcmp(source, "x11") != 0, "is for the source x11"},
        {{"fps"},
         takes_every_frame(source, command),
         "cannot apply, since every frame of this file is taken, with its own time"},
        {{"fit"},
         shape->exact && !shape->box_width && !shape->box_height,
         "needs --width or --height"},
        {{"gpu"},
         settings->engine != ENGINE_AUTO && settings->engine != ENGINE_CUDA,
         "is for --engine auto or cuda"},
        {{"history-mb"}, !settings->history_s, "needs --history"},
        {{"allow-launch"},
         settings->allow_launch && (settings->url || !takes_input),
         settings->url ? CAPTURES_THERE : "needs control of the mouse and keyboard too"},
        {{"no-auth"},
         settings->no_auth && settings->token,
         "cannot go with a token, which every client would still need"},
        {{"keep", "bitrate"},
         command == COMMAND_RUN && !settings->output,
         "is for a recording: give -o too"},
        {{"mode"}, !settings->output, "is for the picture of the difference: give -o too"},
        {{"quality"},
         file_type_of(settings->output) != FILE_TYPE_JPEG,
         "is for a JPEG: give -o a name that ends in .jpg"},
        {{"compression"},
         !writes_png(settings, command),
         "is for a PNG: give -o a name that ends in .png"},
        {{"tolerance", "ignore"},
         command == COMMAND_SHOT && !settings->wait.change.stable_ms,
         "needs --stable"},
        {{"timeout", "on-timeout"},
         !settings->wait.change.stable_ms && !settings->wait.idle && !settings->view.title[0],
         "needs --stable, --idle or --title"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        for (const char *const *name = rules[i].names; rules[i].has_no_effect && *name; name++) {
            if (assignments_find(flags, *name))
                return error_set(err, FAULT_INVALID, "--%s %s", *name, rules[i].reason);
        }
    }
    return 0;
}

int invocation_settle(struct invocation *invocation, const struct assignments *flags,
                      struct error *err)
{
    struct settings *settings = &invocation->settings;
    enum command command = invocation->command;
    settings->session_display = getenv("DISPLAY");
    settings->wayland_display = getenv("WAYLAND_DISPLAY");
    int status = read_settings(settings, flags, command, err);
    if (status == 0 && (command == COMMAND_SERVE || command == COMMAND_RUN))
        status = prepare_serving(settings, command, err);
    if (status == 0 && command == COMMAND_RUN)
        status = run_settings_prepare(settings, flags, err);
    if (status == 0 && command == COMMAND_MCP)
        status = prepare_mcp(settings, flags, err);
    return status < 0 ? status : check_conflicts(flags, command, settings, err);
}

int invocation_load(struct invocation *out, int argc, char **argv, struct error *err)
{
    *out = (struct invocation){
        .command = COMMAND_SERVE, .settings.max_pixels = -1, .settings.server_num = -1};
    struct assignments flags = {.origin = FROM_FLAGS};
    int status = flags_parse(out, &flags, argc, argv, err);
    if (status == 0 && out->command == COMMAND_MCP)
        host_environment_restore();
    if (status == 0 && !out->wants_help && !out->wants_version)
        status = invocation_settle(out, &flags, err);
    assignments_free(&flags);
    return status;
}
