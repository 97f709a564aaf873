#include "server/http/negotiation.h"

#include <stdlib.h>

#include "server/api/text.h"
#include "server/http/routes.h"

const char *const coding_names[] = {"identity", "gzip", "zstd"};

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

/* Goes through the elements of every line of one field. */
struct elements {
    const struct pair *next_line;
    const char *name;
    const char *rest; /* of the current line; NULL before the first */
};

static bool next_element(struct elements *elements, struct span *out)
{
    while (!elements->rest || !*(elements->rest += strspn(elements->rest, ", \t"))) {
        const struct pair *line = elements->next_line++;
        if (!line->name)
            return false;
        if (strcasecmp(line->name, elements->name) == 0)
            elements->rest = line->value;
    }
    size_t length = element_length(elements->rest);
    *out = without_trailing_space((struct span){elements->rest, length});
    elements->rest += length;
    return true;
}

static bool lists_tag(const struct request *request, const char *name, const char *tag,
                      bool weak_will_do)
{
    struct elements elements = {request->headers, name};
    for (struct span element; next_element(&elements, &element);) {
        if (weak_will_do)
            span_skip(&element, "W/");
        if (span_is(element, "*") || (tag && span_is(element, tag)))
            return true;
    }
    return false;
}

unsigned negotiate_conditions(const struct request *request, const char *tag)
{
    if (request_header(request, "If-Match") && !lists_tag(request, "If-Match", tag, false))
        return MHD_HTTP_PRECONDITION_FAILED;
    if (!lists_tag(request, "If-None-Match", tag, true))
        return MHD_HTTP_OK;
    return request_only_reads(request) ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_PRECONDITION_FAILED;
}

#define UNSAID (-1.0)

struct weights {
    double of[COUNT_OF(coding_names)], of_others;
};

static void weigh(struct span element, struct weights *weights)
{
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
    struct elements elements = {request->headers, "Accept-Encoding"};
    for (struct span element; next_element(&elements, &element);)
        weigh(element, &weights);
    double *of = weights.of;
    for (int i = 0; i < CODING_ZSTD; i++) /* too few can read zstd to take "*" at its word */
        of[i] = of[i] == UNSAID ? weights.of_others : of[i];
    int best = CODING_IDENTITY;
    for (int i = best + 1; i <= min_int(highest, CODING_ZSTD); i++)
        best = of[i] > 0 && of[i] >= of[best] ? i : best;
    if (of[best] != 0)
        return best;
    return error_set(err, FAULT_NOT_ACCEPTABLE,
                     "Accept-Encoding rules out all that %s can be sent in: allow %s",
                     request->route->path ? request->route->path : "this file",
                     coding_names[min_int(highest, CODING_GZIP)]);
}

bool negotiate_names_type(const struct request *request, const char *prefix)
{
    struct elements elements = {request->headers, "Accept"};
    for (struct span element; next_element(&elements, &element);) {
        if (span_skip(&element, prefix))
            return true;
    }
    return false;
}
