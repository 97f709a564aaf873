#include "server/settings/settings.h"

#include <stdlib.h>
#include <string.h>

int text_list_add(struct text_list *list, const char *text, struct error *err)
{
    char **items = reallocarray(list->items, list->count + 1, sizeof *items);
    if (!items)
        return error_no_memory(err);
    list->items = items;
    items[list->count] = strdup(text);
    if (!items[list->count])
        return error_no_memory(err);
    list->count++;
    return 0;
}

void text_list_free(struct text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct text_list){0};
}

void settings_free(struct settings *settings)
{
    char *texts[] = {
        settings->source,        settings->display,
        settings->framebuffer,   settings->token,
        settings->token_file,    settings->tls_cert,
        settings->tls_key,       settings->tls_cert_pem,
        settings->tls_key_pem,   settings->output,
        settings->url,           settings->url_token,
        settings->control_token, settings->control_token_file,
        settings->run_flags,     settings->server_args,
        settings->error_file,    settings->auth_file,
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    text_list_free(&settings->allow_hosts);
    text_list_free(&settings->allow_origins);
    text_list_free(&settings->wall);
    text_list_free(&settings->xvfb_arguments);
    *settings = (struct settings){0};
}

struct view_params settings_default_view(const struct settings *settings, bool stream)
{
    struct view_params view = {.shape = settings->view.shape};
    view.shape.crop = (struct rect){0};
    if (!view_params_has(&settings->view, "cursor"))
        view.shape.cursor = stream;
    return view;
}

/* Only X11 gives a window by itself, so that is what one is looked for on. */
static const char *source_of(const struct settings *settings)
{
    if (strcmp(settings->source, "auto") != 0)
        return settings->source;
    bool names_x11 = settings->display || settings->framebuffer || settings->view.window ||
                     settings->view.title[0];
    return names_x11 ? "x11"
                     : source_of_session(settings->session_display, settings->wayland_display);
}

struct source_options settings_source_options(const struct settings *settings)
{
    const struct view_params *view = &settings->view;
    return (struct source_options){
        .spec = source_of(settings),
        .swap_chain = settings->swap_chain,
        .controls = settings->control,
        .launches = settings->allow_launch,
        .display = settings->display ? settings->display : settings->session_display,
        .wayland_display = settings->wayland_display,
        .framebuffer = settings->framebuffer,
        .confinement.crop = view->shape.crop,
        .confinement.monitor = view->monitor[0] ? view->monitor : NULL,
        .confinement.window = view->window,
        .fps = view->fps,
        .cancel_fd = -1,
        .log = settings->log,
    };
}

int settings_open_engine(const struct settings *settings, struct engine **out, struct error *err)
{
    struct error fallback;
    return engine_open(out, settings->engine, settings->gpu, settings->threads, &fallback, err);
}

bool settings_confined(const struct settings *settings)
{
    const struct view_params *view = &settings->view;
    return !rect_is_empty(view->shape.crop) || view->monitor[0] || view->window;
}
