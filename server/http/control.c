/* The routes that use the mouse and the keyboard. */
#include "server/api/actions.h"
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
