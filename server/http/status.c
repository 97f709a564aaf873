#include "server/http/status.h"

#include "server/http/access.h"
#include "server/http/reply.h"

int status_send_stats(struct request *request, struct error *err)
{
    (void)err;
    struct figures figures;
    stats_read(loop_stats(request->http->loop), &figures);
    reply_send(request, MHD_HTTP_OK, response_of_json(figures_json(&figures)));
    return 0;
}

int status_send_health(struct request *request, struct error *err)
{
    /* The cause names the display or a file, so it is for those who could read /stats. */
    bool trusted = access_check_token(request, err) == 0;
    struct figures figures;
    stats_read(loop_stats(request->http->loop), &figures);
    const struct source_status *source = &figures.status.source;
    if (!source->online) {
        *err = source->error;
        bool tells = trusted && err->text[0];
        return tells ? FAULT_OFFLINE : error_set(err, FAULT_OFFLINE, "the source is offline");
    }
    reply_send(request, MHD_HTTP_OK, response_of_json(json_pack("{sb}", "ok", true)));
    return 0;
}
