#include "server/http/parameters.h"

#include <limits.h>
#include <string.h>

#include "base/clock.h"
#include "codec/files/picture_files.h"
#include "server/api/ignored.h"
#include "server/api/values.h"

#define CLIP_MAX_S 1e9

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
    const struct settings *settings = request->http->settings;
    *view = settings_default_view(settings, stream);
    if (view_params_parse(view, stream ? request_parameter : parameter_of_still, request, err) < 0)
        return FAULT_INVALID;
    if (settings_confined(settings) && view_params_target(view))
        return error_set(err, FAULT_FORBIDDEN,
                         "this server is confined to a part of the screen: leave out %s",
                         view_params_target(view));
    return 0;
}

struct ignored_reading {
    struct ignored *ignored;
    struct error *err;
    int status;
};

static enum MHD_Result add_if_ignore(void *context, enum MHD_ValueKind kind, const char *name,
                                     const char *value)
{
    (void)kind;
    struct ignored_reading *reading = context;
    if (strcasecmp(name, "ignore") == 0)
        reading->status = ignored_add("ignore", value ? value : "", reading->ignored, reading->err);
    return reading->status < 0 ? MHD_NO : MHD_YES;
}

static int read_ignored(struct request *request, struct ignored *ignored, struct error *err)
{
    struct ignored_reading reading = {ignored, err, 0};
    if (request_parameter(request, "ignore"))
        MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, add_if_ignore,
                                  &reading);
    return reading.status;
}

/* Over the defaults that `options` holds. */
static int read_judgement(struct request *request, struct wait_options *options, struct error *err)
{
    struct change_options *judge = &options->change;
    if (parameter_int(request, "stable", 0, WAIT_MAX_MS, &judge->stable_ms, err) < 0 ||
        parameter_int(request, "tolerance", 0, PICTURE_MAX_PIXELS, &judge->tolerance, err) < 0 ||
        read_ignored(request, &judge->ignored, err) < 0 ||
        value_bool("idle", request_parameter(request, "idle"), &options->idle, err) < 0 ||
        parameter_int(request, "timeout", 0, WAIT_MAX_MS, &options->timeout_ms, err) < 0 ||
        parameter_choice(request, "on_timeout", on_timeout_names, &options->on_timeout, err) < 0)
        return FAULT_INVALID;
    return 0;
}

static int read_view_and_wait(struct request *request, struct picture_request *picture,
                              struct error *err)
{
    int status = parameters_read_view(request, false, &picture->view, err);
    if (status < 0)
        return status;
    picture->wait = (struct wait_options){.timeout_ms = WAIT_DEFAULT_TIMEOUT_MS,
                                          .has_after = request_parameter(request, "after"),
                                          .has_stable = request_parameter(request, "stable")};
    /* With no other condition, it is a wait for the window alone. */
    picture->wait.has_stable |= picture->view.title[0] && request_parameter(request, "timeout");
    status = parameter_u64(request, "after", &picture->wait.after, err);
    return status < 0 ? status : read_judgement(request, &picture->wait, err);
}

int parameters_read_picture(struct request *request, struct picture_request *picture,
                            struct error *err)
{
    int status = read_view_and_wait(request, picture, err);
    return status < 0 ? status : ignored_check_rects_only(&picture->wait.change.ignored, err);
}

int parameters_read_reaction(struct request *request, struct picture_request *picture,
                             struct error *err)
{
    int status = parameters_read_view(request, false, &picture->view, err);
    if (status >= 0)
        status = parameter_int(request, "react", 0, WAIT_MAX_MS, &picture->wait.react_ms, err);
    if (status >= 0)
        status = read_judgement(request, &picture->wait, err);
    /* That is how to ask for no wait at all. */
    if (picture->wait.react_ms == 0 && picture->wait.change.stable_ms == 0 &&
        !request_parameter(request, "idle"))
        picture->wait.idle = false;
    return status < 0 ? status : ignored_check_rects_only(&picture->wait.change.ignored, err);
}

int parameters_read_diff(struct request *request, struct picture_request *picture,
                         struct diff_options *options, struct error *err)
{
    static const char *const goals[] = {"match", NULL};
    int goal, status = read_view_and_wait(request, picture, err);
    if (status < 0)
        return status;
    if (parameter_int(request, "threshold", 0, THRESHOLD_MAX, &options->threshold, err) < 0 ||
        parameter_int(request, "max_pixels", 0, INT_MAX, &options->max_pixels, err) < 0 ||
        parameter_choice(request, "until", goals, &goal, err) < 0)
        return FAULT_INVALID;
    picture->wait.until_match = request_parameter(request, "until");
    if (picture->wait.until_match && !request_parameter(request, "on_timeout"))
        picture->wait.on_timeout = ON_TIMEOUT_FAIL;
    return 0;
}

static int parameter_time(struct request *request, const char *name, int64_t *out_us,
                          struct error *err)
{
    return value_time(name, request_parameter(request, name), out_us, err);
}

int parameters_read_clip(struct request *request, struct clip_range *options, struct error *err)
{
    *options = (struct clip_range){CLIP_ABSENT, CLIP_ABSENT, CLIP_ABSENT};
    double seconds = 0;
    if (parameter_time(request, "from", &options->from_us, err) < 0 ||
        parameter_time(request, "to", &options->to_us, err) < 0 ||
        value_positive("seconds", request_parameter(request, "seconds"), CLIP_MAX_S, &seconds,
                       err) < 0)
        return FAULT_INVALID;
    if (seconds > 0)
        options->length_us = (int64_t)(seconds * US_PER_S);
    if (options->from_us == CLIP_ABSENT || options->to_us == CLIP_ABSENT)
        return 0;
    if (seconds > 0)
        return error_set(err, FAULT_INVALID, "give at most two of from, to and seconds");
    return options->from_us > options->to_us
               ? error_set(err, FAULT_INVALID, "from is later than to")
               : 0;
}

int parameters_read_compression(struct request *request, enum file_format *format,
                                struct error *err)
{
    int compression = COMPRESSION_FAST;
    int status = parameter_choice(request, "compression", compression_names, &compression, err);
    *format = compression == COMPRESSION_BEST ? FILE_BEST_PNG : FILE_PNG;
    return status;
}

int parameters_read_quality(struct request *request, int *quality, struct error *err)
{
    *quality = JPEG_DEFAULT_QUALITY;
    return parameter_int(request, "quality", QUALITY_MIN, QUALITY_MAX, quality, err);
}
