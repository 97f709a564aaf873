#include "server/settings/invocation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/settings/config_file.h"
#include "server/settings/conflicts.h"
#include "server/settings/flags.h"
#include "server/settings/host_environment.h"
#include "server/settings/store.h"
#include "server/settings/whole_file.h"

#define CONTROL_TOKEN_MIN_BYTES 16

static int read_config(struct layer *file, const struct assignment *config, enum command command,
                       struct error *err)
{
    if (!config)
        return 0;
    char *text;
    file->path = config->text;
    int status = whole_file_text(file->path, &text, err);
    if (status < 0)
        return error_set(err, status, "config: %s", err->text);
    status = config_file_parse(file, text, command, err);
    free(text);
    return status;
}

static int apply_layers(struct settings *settings, const struct layer *flags, enum command command,
                        struct error *err)
{
    struct layer presets = {.origin = LAYER_FLAGS};
    struct layer file = {.origin = LAYER_FILE};
    struct layer environment = {.origin = LAYER_ENVIRONMENT};
    int status = layer_read_presets(&presets, command, err);
    if (status == 0)
        status = layer_read_environment(&environment, command, err);
    if (status == 0) {
        const struct assignment *config = layer_find(flags, "config");
        status =
            read_config(&file, config ? config : layer_find(&environment, "config"), command, err);
    }
    const struct layer *weakest_first[] = {&presets, &file, &environment, flags};
    for (size_t i = 0; i < COUNT_OF(weakest_first) && status == 0; i++)
        status = layer_apply(weakest_first[i], settings, err);
    /* With --title alone, it makes a wait for the window. */
    settings->wait.has_stable = layer_find(flags, "timeout");
    layer_free(&presets);
    layer_free(&file);
    layer_free(&environment);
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
    if (text && (status = store_secret(path, text, out, err)) < 0)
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

/* For a command that starts more displays like its own, as the pytest plugin does for workers. */
static int list_run_flags(struct settings *settings, const struct layer *flags, struct error *err)
{
    size_t size;
    FILE *list = open_memstream(&settings->run_flags, &size);
    if (!list)
        return error_no_memory(err);
    for (size_t i = 0; i < flags->count; i++) {
        const struct option_spec *option = flags->assignments[i].option;
        const char *text = flags->assignments[i].text;
        if ((option->flag_only || option_is_inherited(option, COMMAND_RUN)) && !strchr(text, '\n'))
            fprintf(list, "--%s=%s\n", option->name, text);
    }
    return fclose(list) == 0 ? 0 : error_no_memory(err);
}

/* A flag that names a screen beats an inherited URL, and so does a display from anywhere. */
static int prepare_mcp(struct settings *settings, const struct layer *flags, struct error *err)
{
    bool captures =
        settings->display || layer_find(flags, "source") || layer_find(flags, "framebuffer");
    if (captures && !layer_find(flags, "url")) {
        free(settings->url);
        settings->url = NULL;
    }
    settings->max_clients = 1;
    return settings->control ? check_control(settings, err) : 0;
}

int invocation_load(struct invocation *out, int argc, char **argv, struct error *err)
{
    *out = (struct invocation){.command = COMMAND_SERVE, .settings.max_pixels = -1};
    struct layer flags = {.origin = LAYER_FLAGS};
    int status = flags_parse(out, &flags, argc, argv, err);
    bool runs = !out->wants_help && !out->wants_version;
    if (status == 0 && out->command == COMMAND_MCP)
        host_environment_restore();
    if (status == 0 && runs)
        status = apply_layers(&out->settings, &flags, out->command, err);
    if (status == 0 && runs && (out->command == COMMAND_SERVE || out->command == COMMAND_RUN))
        status = prepare_serving(&out->settings, out->command, err);
    if (status == 0 && runs && out->command == COMMAND_RUN)
        status = list_run_flags(&out->settings, &flags, err);
    if (status == 0 && runs && out->command == COMMAND_MCP)
        status = prepare_mcp(&out->settings, &flags, err);
    if (status == 0 && runs)
        status = conflicts_check(&flags, out->command, &out->settings, err);
    layer_free(&flags);
    return status;
}
