/* Forwards each message to the server at --url, through libcurl. */
#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/on_demand.h"
#include "server/settings/urls.h"
#include "server/stdio/responder.h"

#define HEADER_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_-"
#define TIMEOUT_S 120L
#define POLL_MS 1000

/* clang-format off */
#define CURL_FUNCTIONS(X) \
    X(curl_global_init) X(curl_easy_init) X(curl_easy_cleanup) X(curl_easy_setopt) \
    X(curl_easy_getinfo) X(curl_easy_strerror) X(curl_slist_append) X(curl_slist_free_all) \
    X(curl_multi_init) X(curl_multi_cleanup) X(curl_multi_add_handle) X(curl_multi_remove_handle) \
    X(curl_multi_perform) X(curl_multi_poll) X(curl_multi_info_read)
/* clang-format on */

ON_DEMAND_LIBRARY(libcurl, "libcurl.so.4", CURL_FUNCTIONS)

struct remote_responder {
    struct responder responder;
    const struct settings *settings;
    struct server_url server;
    char *url; /* of its /mcp */
    int stop_fd;
};

static bool is_loopback(const char *host)
{
    struct in_addr ipv4;
    struct in6_addr ipv6;
    return strcasecmp(host, "localhost") == 0 ||
           (inet_aton(host, &ipv4) && ntohl(ipv4.s_addr) >> 24 == IN_LOOPBACKNET) ||
           (inet_pton(AF_INET6, host, &ipv6) == 1 && IN6_IS_ADDR_LOOPBACK(&ipv6));
}

/* The token must reach nobody else. So no redirect is followed, which is libcurl's default, and a
 * proxy is used only to tunnel HTTPS to another machine. */
static bool set_destination(CURL *request, const struct remote_responder *remote)
{
    const struct listen_address *address = &remote->server.address;
    const char *path = address->host[0] ? NULL : address->socket.local.sun_path;
    bool may_tunnel = remote->server.is_https && !is_loopback(address->host);
    /* A server on 127.0.0.1 leaves its port free on ::1, for anyone to take. */
    if (strcasecmp(address->host, "localhost") == 0)
        curl_easy_setopt(request, CURLOPT_IPRESOLVE, (long)CURL_IPRESOLVE_V4);
    const char *certificates = getenv("SSL_CERT_FILE");
    if (certificates && *certificates)
        curl_easy_setopt(request, CURLOPT_CAINFO, certificates);
    return curl_easy_setopt(request, CURLOPT_URL, remote->url) == CURLE_OK &&
           curl_easy_setopt(request, CURLOPT_UNIX_SOCKET_PATH, path) == CURLE_OK &&
           curl_easy_setopt(request, CURLOPT_PROXY, may_tunnel ? NULL : "") == CURLE_OK;
}

/* A header with no value is left out. */
static bool add_header(struct curl_slist **list, const char *start, const char *value)
{
    char line[2048];
    if (!value)
        return true;
    snprintf(line, sizeof line, "%s%s", start, value);
    struct curl_slist *longer = curl_slist_append(*list, line);
    if (longer)
        *list = longer;
    return longer;
}

/* A value that a header cannot hold is left out, which the server then refuses. */
static const char *header_value(const char *value)
{
    return value && strlen(value) < 64 && !value[strspn(value, HEADER_LETTERS)] ? value : NULL;
}

static bool add_headers(struct curl_slist **list, const char *token, const json_t *message)
{
    struct mcp_headers repeated = mcp_headers_of(message);
    return add_header(list, "Content-Type: ", "application/json") &&
           add_header(list, "Authorization: Bearer ", token) &&
           add_header(list, "MCP-Protocol-Version: ", header_value(repeated.version)) &&
           add_header(list, "Mcp-Method: ", header_value(repeated.method)) &&
           add_header(list, "Mcp-Name: ", header_value(repeated.name));
}

static size_t append_reply(char *data, size_t size, size_t count, void *reply)
{
    return bytes_append(reply, data, size * count, &(struct error){0}) < 0 ? 0 : size * count;
}

/* The easy interface cannot be cancelled at once, so this runs the request in a multi handle. */
static CURLcode perform(CURLM *multi, int stop_fd, int cancel_fd)
{
    struct curl_waitfd fds[] = {{stop_fd, CURL_WAIT_POLLIN}, {cancel_fd, CURL_WAIT_POLLIN}};
    for (int count; !fds[0].revents && !fds[1].revents;) {
        if (curl_multi_perform(multi, &count) != CURLM_OK)
            return CURLE_OUT_OF_MEMORY;
        const CURLMsg *done = curl_multi_info_read(multi, &count);
        if (done)
            return done->data.result;
        if (curl_multi_poll(multi, fds, cancel_fd < 0 ? 1 : 2, POLL_MS, NULL) != CURLM_OK)
            return CURLE_OUT_OF_MEMORY;
    }
    return CURLE_ABORTED_BY_CALLBACK;
}

static int read_reply(const struct bytes *body, long http_status, json_t **reply, struct error *err)
{
    *reply = json_loadb((const char *)body->data, body->size, 0, NULL);
    if (json_object_get(*reply, "jsonrpc") || http_status == 202)
        return 0;
    const char *words = json_string_value(json_object_get(*reply, "error"));
    error_describe(err, "the server answered %ld: %s", http_status,
                   words ? words : "it is no tilecast");
    json_decref(*reply);
    return FAULT_FAILED;
}

static int forward(const struct remote_responder *remote, const json_t *message, int cancel_fd,
                   json_t **reply, struct error *err)
{
    char *text = json_dumps(message, JSON_COMPACT | JSON_ENCODE_ANY), cause[CURL_ERROR_SIZE] = "";
    struct curl_slist *headers = NULL;
    struct bytes body = {0};
    CURL *request = curl_easy_init();
    CURLM *multi = curl_multi_init();
    CURLcode result = CURLE_OUT_OF_MEMORY;
    long http_status = 0;
    if (text && request && multi && set_destination(request, remote) &&
        add_headers(&headers, remote->settings->url_token, message)) {
        curl_easy_setopt(request, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(request, CURLOPT_POSTFIELDS, text);
        curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, append_reply);
        curl_easy_setopt(request, CURLOPT_WRITEDATA, &body);
        curl_easy_setopt(request, CURLOPT_ERRORBUFFER, cause);
        curl_easy_setopt(request, CURLOPT_TIMEOUT, TIMEOUT_S);
        curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
        if (curl_multi_add_handle(multi, request) == CURLM_OK)
            result = perform(multi, remote->stop_fd, cancel_fd);
        curl_easy_getinfo(request, CURLINFO_RESPONSE_CODE, &http_status);
        curl_multi_remove_handle(multi, request);
    }
    int status = result == CURLE_OK ? read_reply(&body, http_status, reply, err)
                                    : error_set(err, FAULT_FAILED, "cannot reach the server: %s",
                                                cause[0] ? cause : curl_easy_strerror(result));
    curl_multi_cleanup(multi);
    curl_easy_cleanup(request);
    curl_slist_free_all(headers);
    bytes_free(&body);
    free(text);
    return status;
}

static json_t *respond(struct responder *responder, json_t *message, int cancel_fd)
{
    json_t *id = json_object_get(message, "id"), *reply = NULL;
    struct error err;
    const struct remote_responder *remote = (struct remote_responder *)responder;
    /* Without --control it is read-only, whatever its token allows. */
    if (!remote->settings->control && !mcp_is_read_only(message))
        reply = mcp_answer_at_once(message, CONTROL_IS_OFF);
    else if (forward(remote, message, cancel_fd, &reply, &err) < 0)
        reply = id ? mcp_failure(id, &err) : NULL;
    if (!remote->settings->control)
        mcp_remove_control_tools(reply);
    return reply;
}

static int close_remote(struct responder *responder, struct error *err)
{
    (void)err;
    free(((struct remote_responder *)responder)->url);
    free(responder);
    return 0;
}

static int write_url(struct remote_responder *remote, struct error *err)
{
    const struct server_url *server = &remote->server;
    const char *host = server->address.host;
    size_t size;
    FILE *url = open_memstream(&remote->url, &size);
    if (!url)
        return error_no_memory(err);
    fputs(server->is_https ? "https://" : "http://", url);
    if (host[0])
        fprintf(url, strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, server->address.port);
    else
        fputs("localhost", url);
    fprintf(url, "%.*s/mcp?", (int)server->path.length, server->path.start);
    /* The flags come first, and so count before the parameters of the URL. */
    view_params_write(url, &remote->settings->view);
    fwrite(server->query.start, 1, server->query.length, url);
    return fclose(url) == 0 ? 0 : error_no_memory(err);
}

static int load_libcurl(struct error *err)
{
    int status = on_demand_load(&libcurl, err);
    if (status < 0)
        return error_set(err, status,
                         "--url and TILECAST_URL need libcurl: %s; install libcurl4 (Debian, "
                         "Ubuntu) or libcurl (Fedora), or give --display to capture here",
                         err->text);
    return curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ? 0 : error_no_memory(err);
}

int remote_responder_open(struct responder **out, const struct settings *settings, int stop_fd,
                          struct error *err)
{
    struct remote_responder *remote = malloc(sizeof *remote);
    if (!remote)
        return error_no_memory(err);
    *remote = (struct remote_responder){{respond, close_remote}, settings, .stop_fd = stop_fd};
    int status = server_url_parse(settings->url, &remote->server, err);
    if (status == 0)
        status = write_url(remote, err);
    if (status == 0)
        status = load_libcurl(err);
    if (status < 0)
        close_remote(&remote->responder, err);
    else
        *out = &remote->responder;
    return status;
}
