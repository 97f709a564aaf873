/* libmicrohttpd's two callbacks for a request. Their context is a struct http_context. */
#pragma once

#include <microhttpd.h>

enum MHD_Result dispatch_request(void *http, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *upload,
                                 size_t *upload_size, void **request);

void dispatch_completed(void *http, struct MHD_Connection *connection, void **request,
                        enum MHD_RequestTerminationCode why);
