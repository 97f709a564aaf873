/* Sends replies. If memory runs out a request stays without one, and its connection is closed. */
#pragma once

#include <inttypes.h>

#include "base/clock.h"
#include "server/http/request.h"

/* For printf: a time as seconds since 1970, with six decimals. */
#define TIME_FORMAT "%" PRId64 ".%06" PRId64
#define TIME_ARGUMENTS(time_us) (time_us) / US_PER_S, (time_us) % US_PER_S

/* These make a response for reply_send, or give NULL. The first takes memory from malloc, the
 * second a reference; either may be NULL. */
struct MHD_Response *response_of_text(char *text, const char *type);
struct MHD_Response *response_of_json(json_t *json);
struct MHD_Response *response_of_nothing(void);

/* NULL for the response is fine. */
void response_add_header(struct MHD_Response *response, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes the response, and adds the headers that every reply has. A 200 becomes 304 or 412
 * if the request's conditions say so. */
void reply_send(struct request *request, unsigned status, struct MHD_Response *response);

/* Picks the HTTP status by the error's code. */
void reply_error(struct request *request, int code, const struct error *err);
/* Likewise straight to a socket without TLS, when the library has no room to. Close it next. */
void reply_error_bare(struct request *request, int code, const struct error *err);

/* Whether the body of a 200 with this ETag, or with NULL, would go out. */
bool reply_has_body(const struct request *request, const char *tag);
/* Describes the error that gives 412. */
int reply_condition_error(struct error *err);
