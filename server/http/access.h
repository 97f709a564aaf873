/* Who may ask: the token, and without one the user and the Host. */
#pragma once

#include "server/http/request.h"

/* With no token, a page under any name that resolves to this machine could read the screen as its
 * own origin. So a name that we do not know gets FAULT_FORBIDDEN. */
int access_check_host(const struct request *request, struct error *err);

/* FAULT_UNAUTHORIZED if a token is set and the request lacks it. With none, FAULT_FORBIDDEN for
 * another user. */
int access_check_token(struct request *request, struct error *err);

/* For WWW-Authenticate. */
const char *access_challenge(const struct request *request);

/* As its route demands. */
int access_check(struct request *request, struct error *err);

/* All that access_check_control checks, but for the token. */
int access_check_control_is_offered(const struct request *request, struct error *err);
int access_check_control(struct request *request, struct error *err);
bool access_has_control_token(const struct request *request);
