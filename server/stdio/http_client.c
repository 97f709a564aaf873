#include "server/stdio/http_client.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/on_demand.h"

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

int http_client_load(struct error *err)
{
    int status = on_demand_load(&libcurl, err);
    if (status == 0 && curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return error_set(err, FAULT_FAILED, "it did not start");
    return status;
}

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
static bool set_destination(CURL *request, const struct http_client *client)
{
    const struct listen_address *address = &client->server.address;
    const char *host = address->host[0] ? address->host : "localhost";
    bool is_ipv6 = strchr(host, ':');
    char *url;
    if (asprintf(&url, "%s://%s%s%s:%d%s", client->server.is_https ? "https" : "http",
                 is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "",
                 address->host[0] ? address->port : 80, client->target) < 0)
        return false;
    bool is_set = curl_easy_setopt(request, CURLOPT_URL, url) == CURLE_OK;
    free(url);
    if (!address->host[0])
        is_set &= curl_easy_setopt(request, CURLOPT_UNIX_SOCKET_PATH,
                                   address->socket.local.sun_path) == CURLE_OK;
    if (!client->server.is_https || is_loopback(host))
        is_set &= curl_easy_setopt(request, CURLOPT_PROXY, "") == CURLE_OK;
    /* A server on 127.0.0.1 leaves its port free on ::1, for anyone to take. */
    if (strcasecmp(address->host, "localhost") == 0)
        curl_easy_setopt(request, CURLOPT_IPRESOLVE, (long)CURL_IPRESOLVE_V4);
    const char *certificates = getenv("SSL_CERT_FILE");
    if (certificates && *certificates)
        curl_easy_setopt(request, CURLOPT_CAINFO, certificates);
    return is_set;
}

static bool add_header(struct curl_slist **list, const char *start, const char *separator,
                       const char *value)
{
    char *line;
    if (!value)
        return true;
    if (asprintf(&line, "%s%s%s", start, separator, value) < 0)
        return false;
    struct curl_slist *longer = curl_slist_append(*list, line);
    free(line);
    if (longer)
        *list = longer;
    return longer;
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

int http_client_post(const struct http_client *client, const struct http_header *headers,
                     const char *body, int cancel_fd, struct bytes *reply, struct error *err)
{
    struct curl_slist *lines = NULL;
    CURL *request = curl_easy_init();
    CURLM *multi = curl_multi_init();
    bool is_ready = request && multi && set_destination(request, client) &&
                    add_header(&lines, "Authorization", ": Bearer ", client->token);
    for (; is_ready && headers->name; headers++)
        is_ready = add_header(&lines, headers->name, ": ", headers->value);

    char cause[CURL_ERROR_SIZE] = "";
    CURLcode result = CURLE_OUT_OF_MEMORY;
    long http_status = 0;
    if (is_ready) {
        curl_easy_setopt(request, CURLOPT_HTTPHEADER, lines);
        curl_easy_setopt(request, CURLOPT_POSTFIELDS, body);
        curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, append_reply);
        curl_easy_setopt(request, CURLOPT_WRITEDATA, reply);
        curl_easy_setopt(request, CURLOPT_ERRORBUFFER, cause);
        curl_easy_setopt(request, CURLOPT_TIMEOUT, TIMEOUT_S);
        curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    }
    if (is_ready && curl_multi_add_handle(multi, request) == CURLM_OK) {
        result = perform(multi, client->stop_fd, cancel_fd);
        curl_easy_getinfo(request, CURLINFO_RESPONSE_CODE, &http_status);
        curl_multi_remove_handle(multi, request);
    }
    curl_multi_cleanup(multi);
    curl_easy_cleanup(request);
    curl_slist_free_all(lines);
    if (result == CURLE_OK)
        return (int)http_status;
    return error_set(err, FAULT_FAILED, "cannot reach the server: %s",
                     cause[0] ? cause : curl_easy_strerror(result));
}
