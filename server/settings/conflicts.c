#include "server/settings/conflicts.h"

#include <string.h>
#include <strings.h>

#define CAPTURES_THERE                                                                             \
    "cannot go with --url or TILECAST_URL, since that server does the capturing: start the "       \
    "server with it, or give --display to capture here"

static bool writes_any(const struct settings *settings, const char *const *extensions)
{
    const char *dot = settings->output ? strrchr(settings->output, '.') : NULL;
    for (; dot && *extensions; extensions++) {
        if (strcasecmp(dot + 1, *extensions) == 0)
            return true;
    }
    return false;
}

static bool writes_jpeg(const struct settings *settings)
{
    return writes_any(settings, (const char *[]){"jpg", "jpeg", NULL});
}

static bool writes_png(const struct settings *settings, enum command command)
{
    bool pipes_ppm =
        command == COMMAND_DECODE && settings->output && !strcmp(settings->output, "-");
    return !pipes_ppm && !writes_jpeg(settings) &&
           !writes_any(settings, (const char *[]){"ppm", "html", "htm", "mp4", NULL});
}

static bool takes_every_frame(const char *source, enum command command)
{
    struct span spec = span_of(source);
    return (command == COMMAND_ENCODE || command == COMMAND_ANALYZE) &&
           (span_skip(&spec, "y4m:") || span_skip(&spec, "stream:"));
}

int conflicts_check(const struct layer *flags, enum command command,
                    const struct settings *settings, struct error *err)
{
    if (settings->url && settings_confined(settings)) {
        const char *target = view_params_target(&settings->view);
        return error_set(err, FAULT_INVALID, "the setting %s " CAPTURES_THERE,
                         target ? target : "crop");
    }
    const struct view_shape *shape = &settings->view.shape;
    const char *source = settings->source ? settings_source_options(settings).spec : "";
    const struct {
        const char *names[8];
        bool in_vain;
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
        {{"no-auth"},
         settings->no_auth && settings->token,
         "cannot go with a token, which every client would still need"},
        {{"keep", "bitrate"},
         command == COMMAND_RUN && !settings->output,
         "is for a recording: give -o too"},
        {{"mode"}, !settings->output, "is for the picture of the difference: give -o too"},
        {{"quality"}, !writes_jpeg(settings), "is for a JPEG: give -o a name that ends in .jpg"},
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
        for (const char *const *name = rules[i].names; rules[i].in_vain && *name; name++) {
            if (layer_find(flags, *name))
                return error_set(err, FAULT_INVALID, "--%s %s", *name, rules[i].reason);
        }
    }
    return 0;
}
