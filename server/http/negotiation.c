#include "server/http/negotiation.h"

#include <stdlib.h>

#include "server/api/text.h"
#include "server/http/routes.h"

const char *const coding_names[] = {"identity", "gzip", "zstd"};

struct walk {
    const char *name;
    void (*visit)(struct span element, void *context);
    void *context;
    bool present;
};

/* Commas within quotes are not ours to split at. */
static size_t element_length(const char *text)
{
    size_t length = 0;
    for (bool quoted = false; text[length] && (quoted || text[length] != ','); length++)
        quoted ^= text[length] == '"';
    return length;
}

static struct span without_trailing_space(struct span span)
{
    while (span.length && strchr(" \t", span.start[span.length - 1]))
        span.length--;
    return span;
}

static enum MHD_Result walk_line(void *context, enum MHD_ValueKind kind, const char *name,
                                 const char *value)
{
    (void)kind;
    struct walk *walk = context;
    if (strcasecmp(name, walk->name) != 0 || !value)
        return MHD_YES;
    walk->present = true;
    while (*(value += strspn(value, ", \t"))) {
        struct span element = {value, element_length(value)};
        walk->visit(without_trailing_space(element), walk->context);
        value += element.length;
    }
    return MHD_YES;
}

/* Returns whether the request has the field. */
static bool each_element(const struct request *request, const char *name,
                         void (*visit)(struct span, void *), void *context)
{
    struct walk walk = {name, visit, context, false};
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, walk_line, &walk);
    return walk.present;
}

struct tag_search {
    const char *tag;
    bool weak_will_do, found;
};

static void match_tag(struct span element, void *context)
{
    struct tag_search *search = context;
    if (search->weak_will_do)
        span_skip(&element, "W/");
    search->found |= span_is(element, "*") || (search->tag && span_is(element, search->tag));
}

unsigned negotiate_conditions(const struct request *request, const char *tag)
{
    struct tag_search wanted = {.tag = tag}, known = {tag, .weak_will_do = true};
    if (each_element(request, "If-Match", match_tag, &wanted) && !wanted.found)
        return MHD_HTTP_PRECONDITION_FAILED;
    each_element(request, "If-None-Match", match_tag, &known);
    if (!known.found)
        return MHD_HTTP_OK;
    return request_only_reads(request) ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_PRECONDITION_FAILED;
}

#define UNSAID (-1.0)

struct weights {
    double of[COUNT_OF(coding_names)], of_others;
};

static void weigh(struct span element, void *context)
{
    struct weights *weights = context;
    const char *parameters = memchr(element.start, ';', element.length);
    const char *equals = memchr(element.start, '=', element.length);
    double weight = equals ? strtod(equals + 1, NULL) : 1;
    weight = weight > 0 ? weight : 0;
    if (parameters)
        element = without_trailing_space(
            (struct span){element.start, (size_t)(parameters - element.start)});
    if (span_is(element, "*"))
        weights->of_others = weight;
    if (span_is(element, "x-gzip"))
        weights->of[CODING_GZIP] = weight;
    for (size_t i = 0; i < COUNT_OF(coding_names); i++) {
        if (span_is(element, coding_names[i]))
            weights->of[i] = weight;
    }
}

int negotiate_coding(const struct request *request, enum coding highest, struct error *err)
{
    struct weights weights = {{UNSAID, UNSAID, UNSAID}, UNSAID};
    each_element(request, "Accept-Encoding", weigh, &weights);
    double *of = weights.of;
    for (int i = 0; i < CODING_ZSTD; i++) /* too few can read zstd to take "*" at its word */
        of[i] = of[i] == UNSAID ? weights.of_others : of[i];
    int best = CODING_IDENTITY;
    for (int i = best + 1; i <= (int)highest; i++)
        best = of[i] > 0 && of[i] >= of[best] ? i : best;
    if (of[best] != 0)
        return best;
    return error_set(err, FAULT_NOT_ACCEPTABLE,
                     "Accept-Encoding rules out all that %s can be sent in: allow %s",
                     request->route->path ? request->route->path : "this file",
                     coding_names[min_int(highest, CODING_GZIP)]);
}

struct type_search {
    const char *prefix;
    bool found;
};

static void match_type(struct span element, void *context)
{
    struct type_search *search = context;
    search->found |= span_skip(&element, search->prefix);
}

bool negotiate_names_type(const struct request *request, const char *prefix)
{
    struct type_search search = {prefix, false};
    each_element(request, "Accept", match_type, &search);
    return search.found;
}
