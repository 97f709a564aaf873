/* The routes that use the mouse, the keyboard and the clipboard. */
#include "server/api/actions.h"
#include "server/api/json_text.h"
#include "server/http/query.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

int control_start_input(struct request *request, struct error *err)
{
    const struct parameters *params = &request->params;
    struct input_options options = {.lease_ms = params->lease_ms, .marks = params->mark};
    int status =
        batch_from_text(&options.batch, (char *)request->body.data, request->body.size, err);
    if (status >= 0)
        status = batch_check_launch(&options.batch, request->http->settings->allow_launch, err);
    if (status >= 0) {
        struct job *job = request->route->takes & PARAMS_REACT
                              ? reaction_job_new(&params->picture, &options,
                                                 pictures_format(request), params->quality)
                              : input_job_new(&params->picture.view, &options);
        status = request_submit(request, job, err);
    }
    batch_free(&options.batch);
    return status;
}

int control_start_programs(struct request *request, struct error *err)
{
    return request_submit(request, programs_job_new(), err);
}

int control_start_copy(struct request *request, struct error *err)
{
    int selection = query_get(request, "selection") ? request->params.selection : SELECTION_COUNT;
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
    return request_submit(request, clipboard_read_job_new(request->params.selection), err);
}

void control_finish_paste(struct request *request, const struct answer *answer)
{
    const struct bytes *text = answer->text;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(text->size, text->data, MHD_RESPMEM_PERSISTENT);
    response_add_header(response, "Content-Type", "text/plain; charset=utf-8");
    reply_send(request, MHD_HTTP_OK, response);
}
