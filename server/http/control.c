#include "server/http/control.h"

#include "input/batch_json.h"
#include "input/seat_thread.h"
#include "server/api/json_text.h"
#include "server/api/values.h"
#include "server/http/parameters.h"
#include "server/http/reply.h"

static int read_input(struct request *request, struct input_options *options, struct error *err)
{
    *options = (struct input_options){.marks = true};
    if (parameter_int(request, "lease", LEASE_MIN_MS, LEASE_MAX_MS, &options->lease_ms, err) < 0 ||
        value_bool("mark", request_parameter(request, "mark"), &options->marks, err) < 0)
        return FAULT_INVALID;
    return batch_from_text(&options->batch, (char *)request->body.data, request->body.size, err);
}

int control_start_input(struct request *request, struct error *err)
{
    struct view_params view;
    struct input_options options = {0};
    int status = parameters_read_view(request, false, &view, err);
    if (status >= 0)
        status = read_input(request, &options, err);
    if (status >= 0)
        status = request_submit(request, input_job_new(&view, &options), err);
    batch_free(&options.batch);
    return status;
}

static int start_reaction(struct request *request, enum file_format format, int quality,
                          struct error *err)
{
    struct picture_request picture = {.wait = wait_for_reaction()};
    struct input_options options = {0};
    int status = parameters_read_reaction(request, &picture, err);
    if (status >= 0)
        status = read_input(request, &options, err);
    if (status >= 0)
        status =
            request_submit(request, reaction_job_new(&picture, &options, format, quality), err);
    batch_free(&options.batch);
    return status;
}

int control_start_png(struct request *request, struct error *err)
{
    enum file_format format;
    int status = parameters_read_compression(request, &format, err);
    return status < 0 ? status : start_reaction(request, format, 0, err);
}

int control_start_jpeg(struct request *request, struct error *err)
{
    int quality, status = parameters_read_quality(request, &quality, err);
    return status < 0 ? status : start_reaction(request, FILE_JPEG, quality, err);
}

static int read_selection(struct request *request, int *selection, struct error *err)
{
    static const char *const names[] = {
        [SELECTION_CLIPBOARD] = "clipboard", [SELECTION_PRIMARY] = "primary", NULL};
    return parameter_choice(request, "selection", names, selection, err);
}

int control_start_copy(struct request *request, struct error *err)
{
    int selection = SELECTION_COUNT;
    if (read_selection(request, &selection, err) < 0)
        return FAULT_INVALID;
    const struct bytes *text = &request->body;
    if (!text_is_utf8(text->data, text->size))
        return error_set(err, FAULT_INVALID, "the body is not UTF-8 text");
    return request_submit(request, clipboard_write_job_new(selection, text->data, text->size), err);
}

void control_finish_copy(struct request *request, const struct answer *answer)
{
    json_t *json = json_pack("{sI}", "bytes", (json_int_t)answer->text->size);
    reply_send(request, MHD_HTTP_OK, response_of_json(json));
}

int control_start_paste(struct request *request, struct error *err)
{
    int selection = SELECTION_CLIPBOARD;
    if (read_selection(request, &selection, err) < 0)
        return FAULT_INVALID;
    return request_submit(request, clipboard_read_job_new(selection), err);
}

void control_finish_paste(struct request *request, const struct answer *answer)
{
    const struct bytes *text = answer->text;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(text->size, text->data, MHD_RESPMEM_PERSISTENT);
    response_add_header(response, "Content-Type", "text/plain; charset=utf-8");
    reply_send(request, MHD_HTTP_OK, response);
}
