/* GET and PUT /clipboard. */
#include <string.h>

#include "codec/files/picture_files.h"
#include "server/api/json_text.h"
#include "server/http/negotiation.h"
#include "server/http/query.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

/* curl calls any body a form, and no text starts as a PNG does. */
static bool has_picture(const struct request *request)
{
    const char *type = request_header(request, "Content-Type");
    return png_file_is_signed(request->body.data, request->body.size) ||
           (type && strncasecmp(type, CLIPBOARD_PNG_TYPE, strlen(CLIPBOARD_PNG_TYPE)) == 0);
}

int clipboard_start_put(struct request *request, struct error *err)
{
    struct clipboard_task task = {
        query_get(request, "selection") ? request->params.selection : SELECTION_COUNT,
        {has_picture(request) ? CLIPBOARD_PNG : CLIPBOARD_TEXT, request->body}};
    if (task.content.format == CLIPBOARD_TEXT &&
        !text_is_utf8(request->body.data, request->body.size))
        return error_set(err, FAULT_INVALID, "the body is neither UTF-8 text nor a PNG");
    return request_submit(request, clipboard_write_job_new(&task), err);
}

void clipboard_finish_put(struct request *request, const struct answer *answer)
{
    json_t *json = json_pack("{sI}", "bytes", (json_int_t)answer->clipboard->content.data.size);
    reply_send(request, MHD_HTTP_OK, response_of_json(json));
}

/* A client gets a picture only if it names that, since most accept anything. */
static unsigned accepted_formats(const struct request *request)
{
    if (!negotiate_names_type(request, CLIPBOARD_PNG_TYPE) &&
        !negotiate_names_type(request, "image/*"))
        return 1U << CLIPBOARD_TEXT;
    bool takes_text =
        negotiate_names_type(request, "text/plain") || negotiate_names_type(request, "text/*");
    return 1U << CLIPBOARD_PNG | (unsigned)takes_text << CLIPBOARD_TEXT;
}

int clipboard_start_get(struct request *request, struct error *err)
{
    struct clipboard_task task = {request->params.selection, .formats = accepted_formats(request)};
    return request_submit(request, clipboard_read_job_new(&task), err);
}

void clipboard_finish_get(struct request *request, const struct answer *answer)
{
    const struct clipboard_content *content = &answer->clipboard->content;
    struct MHD_Response *response = MHD_create_response_from_buffer(
        content->data.size, content->data.data, MHD_RESPMEM_PERSISTENT);
    response_add_header(response, "Content-Type", "%s",
                        content->format == CLIPBOARD_PNG ? CLIPBOARD_PNG_TYPE
                                                         : "text/plain; charset=utf-8");
    reply_send(request, MHD_HTTP_OK, response);
}
