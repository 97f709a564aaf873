#include "server/http/access.h"

#include <arpa/inet.h>
#include <resolv.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/api/secret.h"
#include "server/api/text.h"
#include "server/http/origins.h"
#include "server/http/peer_user.h"
#include "server/http/query.h"
#include "server/http/routes.h"

#define CREDENTIALS_MAX_BYTES 8192

/* Without its port, its brackets or the dot of a fully qualified name. */
static struct span name_of(const char *host)
{
    struct span name = span_trimmed(host);
    bool bracketed = span_skip(&name, "[");
    size_t length = strcspn(name.start, bracketed ? "]" : ":");
    if (length < name.length)
        name.length = length;
    if (name.length && name.start[name.length - 1] == '.')
        name.length--;
    return name;
}

static bool is_address(struct span name)
{
    char text[INET6_ADDRSTRLEN];
    struct in6_addr address;
    int length = snprintf(text, sizeof text, "%.*s", (int)name.length, name.start);
    return length < (int)sizeof text &&
           (inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1);
}

static bool is_same_name(struct span name, const char *host)
{
    struct span other = name_of(host);
    return other.length == name.length && strncasecmp(other.start, name.start, name.length) == 0;
}

int access_check_host(const struct request *request, struct error *err)
{
    const struct settings *settings = request->http->settings;
    const char *host = request->host;
    if (settings->token || !host[0])
        return 0;
    struct span name = name_of(host);
    bool allowed =
        span_is(name, "localhost") || is_address(name) || is_same_name(name, settings->listen.host);
    for (size_t i = 0; i < settings->allow_hosts.count; i++)
        allowed |= is_same_name(name, settings->allow_hosts.items[i]);
    if (allowed)
        return 0;
    return error_set(err, FAULT_FORBIDDEN,
                     "the host name \"%.*s\" is not allowed: start tilecast with --allow-host and "
                     "that name, or with a token",
                     min_int((int)name.length, 255), name.start);
}

/* What follows the scheme's name in the Authorization field; empty if that has another. */
static struct span credentials_of(const struct request *request, const char *scheme)
{
    const char *authorization = request_header(request, "Authorization");
    struct span field = span_trimmed(authorization ? authorization : "");
    return span_trimmed(span_skip(&field, scheme) ? field.start : "");
}

static struct span bearer_of(const struct request *request)
{
    return credentials_of(request, "Bearer ");
}

/* libmicrohttpd 0.9.75 would know the scheme by one spelling alone. */
static struct span basic_password_of(const struct request *request,
                                     char decoded[CREDENTIALS_MAX_BYTES])
{
    int length = b64_pton(credentials_of(request, "Basic ").start, (uint8_t *)decoded,
                          CREDENTIALS_MAX_BYTES - 1);
    decoded[max_int(length, 0)] = '\0';
    const char *colon = strchr(decoded, ':');
    return span_trimmed(colon ? colon + 1 : "");
}

bool access_has_control_token(const struct request *request)
{
    const char *token = request->http->settings->control_token;
    return token && secret_matches(token, bearer_of(request), ' ');
}

static bool has_view_token(struct request *request)
{
    const char *token = request->http->settings->token;
    const char *in_query = query_get(request, "token");
    if (!token)
        return false;
    bool good = false;
    if (in_query) {
        struct span given = {in_query, strlen(in_query)};
        good = secret_matches(token, given, ' ') || secret_matches(token, given, '+');
    }
    char decoded[CREDENTIALS_MAX_BYTES];
    good |= secret_matches(token, bearer_of(request), ' ');
    good |= secret_matches(token, basic_password_of(request, decoded), ' ');
    return good;
}

/* A proxy or a tunnel may well run as root or as our user, but it asks for somebody else. */
static bool is_forwarded(const struct request *request)
{
    return request_header(request, "Forwarded") || request_header(request, "X-Forwarded-For") ||
           request_header(request, "X-Real-IP");
}

static int check_user(const struct request *request, struct error *err)
{
    int kernel = request->http->peer_user_fd;
    uid_t user;
    if (kernel < 0)
        return 0;
    char why[64];
    if (is_forwarded(request))
        snprintf(why, sizeof why, "this request came through a proxy");
    else if (!peer_user_find(kernel, request_socket(request), &user))
        snprintf(why, sizeof why, "this connection has no owner on the server's machine");
    else if (user != 0 && user != geteuid())
        snprintf(why, sizeof why, "this connection is that of user %u", user);
    else
        return 0;
    return error_set(err, FAULT_FORBIDDEN,
                     "only the user who started tilecast may see the screen, and %s: start it with "
                     "--token to admit those who have a secret, or with --no-auth to admit all",
                     why);
}

int access_check_token(struct request *request, struct error *err)
{
    if (has_view_token(request) || request->has_control)
        return 0;
    if (!request->http->settings->token)
        return check_user(request, err);
    bool tried = query_get(request, "token") || request_header(request, "Authorization");
    return error_set(err, FAULT_UNAUTHORIZED,
                     "%s: send it as \"Authorization: Bearer TOKEN\", as a Basic password or as "
                     "?token=TOKEN",
                     tried ? "the token is wrong" : "a token is needed");
}

int access_check_control_is_offered(const struct request *request, struct error *err)
{
    if (origins_check(request, err) < 0)
        return FAULT_FORBIDDEN;
    if (!request->http->settings->control_token)
        return error_set(err, FAULT_FORBIDDEN,
                         "control is off: start tilecast with --control-token or "
                         "--control-token-file");
    return 0;
}

int access_check_control(struct request *request, struct error *err)
{
    if (access_check_control_is_offered(request, err) < 0)
        return FAULT_FORBIDDEN;
    if (request->has_control)
        return 0;
    if (has_view_token(request))
        return error_set(err, FAULT_FORBIDDEN,
                         "that token only allows viewing: this needs the control token");
    return error_set(err, FAULT_UNAUTHORIZED, "%s: send it as \"Authorization: Bearer TOKEN\"",
                     bearer_of(request).length ? "the control token is wrong"
                                               : "the control token is needed");
}

int access_check(struct request *request, struct error *err)
{
    if (request->route->access == ACCESS_CONTROL)
        return access_check_control(request, err);
    return request->route->access == ACCESS_TOKEN ? access_check_token(request, err) : 0;
}

const char *access_challenge(const struct request *request)
{
    /* Programs such as ffmpeg send a password only when Basic is offered. But then a browser would
     * open its own password box over a page that asks for the token itself. */
    bool from_page =
        request_header(request, "X-Requested-With") || request_header(request, "Origin");
    bool takes_basic = !from_page && request->route->access != ACCESS_CONTROL;
    return takes_basic ? "Basic realm=\"tilecast\", charset=\"UTF-8\""
                       : "Bearer realm=\"tilecast\"";
}
