#include "server/http/parameters.h"

#include <errno.h>
#include <string.h>

#include "codec/files/picture_files.h"
#include "server/values/values.h"

#define DEFAULT_TIMEOUT_MS 10000
#define WAIT_MAX_MS 300000

int parameter_int(struct request *request, const char *name, int lowest, int highest, int *out,
                  struct error *err)
{
    return value_int(name, request_parameter(request, name), lowest, highest, out, err);
}

int parameter_u64(struct request *request, const char *name, uint64_t *out, struct error *err)
{
    return value_u64(name, request_parameter(request, name), out, err);
}

int parameter_choice(struct request *request, const char *name, const char *const *choices,
                     int *out, struct error *err)
{
    return value_choice(name, request_parameter(request, name), choices, out, err);
}

static const char *parameter_of_still(void *request, const char *name)
{
    return strcmp(name, "fps") == 0 ? NULL : request_parameter(request, name);
}

int parameters_read_view(struct request *request, bool stream, struct view_params *view,
                         struct error *err)
{
    const struct settings *settings = request->site->settings;
    *view = settings_default_view(settings, stream);
    if (view_params_parse(view, stream ? request_parameter : parameter_of_still, request, err) < 0)
        return -EINVAL;
    if (settings_confined(settings) && (view->window || view->monitor[0]))
        return error_set(err, -EPERM,
                         "this server is confined to a part of the screen: leave out %s",
                         view->window ? "window" : "monitor");
    return 0;
}

static int read_wait(struct request *request, struct wait_terms *terms, struct error *err)
{
    static const char *const at_timeout[] = {"picture", "fail", NULL};
    *terms = (struct wait_terms){.timeout_ms = DEFAULT_TIMEOUT_MS};
    int fails = 0;
    if (parameter_u64(request, "after", &terms->after, err) < 0 ||
        parameter_int(request, "stable", 0, WAIT_MAX_MS, &terms->stable_ms, err) < 0 ||
        parameter_int(request, "tolerance", 0, PICTURE_MAX_PIXELS, &terms->tolerance, err) < 0 ||
        parameter_int(request, "timeout", 0, WAIT_MAX_MS, &terms->timeout_ms, err) < 0 ||
        parameter_choice(request, "on_timeout", at_timeout, &fails, err) < 0)
        return -EINVAL;
    terms->has_after = request_parameter(request, "after");
    terms->has_stable = request_parameter(request, "stable");
    terms->fail_at_timeout = fails;
    return 0;
}

int parameters_read_look(struct request *request, struct look_terms *look, struct error *err)
{
    int status = parameters_read_view(request, false, &look->view, err);
    return status < 0 ? status : read_wait(request, &look->wait, err);
}

int parameters_read_quality(struct request *request, int *quality, struct error *err)
{
    *quality = JPEG_DEFAULT_QUALITY;
    return parameter_int(request, "quality", QUALITY_MIN, QUALITY_MAX, quality, err);
}
