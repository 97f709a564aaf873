#include "server/http/query.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "server/api/text.h"
#include "server/http/routes.h"

/* Returns whether to go on. `value` is NULL if there is no "=". */
typedef bool pair_visitor(void *context, const char *name, const char *value);

struct visit {
    pair_visitor *visitor;
    void *context;
};

static enum MHD_Result visit_pair(void *context, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    (void)kind;
    const struct visit *visit = context;
    return visit->visitor(visit->context, name, value) ? MHD_YES : MHD_NO;
}

static void each_pair(const struct request *request, pair_visitor *visitor, void *context)
{
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, visit_pair,
                              &(struct visit){visitor, context});
}

struct search {
    const char *name;
    int to_skip;
    const char *found;
};

static bool match_name(void *context, const char *name, const char *value)
{
    struct search *search = context;
    if (strcasecmp(name, search->name) == 0 && search->to_skip-- == 0)
        search->found = value ? value : "";
    return !search->found;
}

static const char *look_up(void *request, const char *name, int index)
{
    struct search search = {name, index};
    each_pair(request, match_name, &search);
    return search.found;
}

const char *query_get(const struct request *request, const char *name)
{
    return look_up((void *)request, name, 0);
}

static bool is_taken(const struct request *request, const char *name)
{
    return strcasecmp(name, "token") == 0 ||
           parameter_find(name, request->route->takes | (request->is_alias ? PARAMS_ALIAS : 0));
}

/* The letters and digits of a name, without what escaping the query once too often puts around
 * it: the "amp;" of HTML, or the value behind an encoded "=". */
static struct span letters_of(const char *name, char letters[TYPO_MAX_LENGTH])
{
    struct span rest = span_trimmed(name);
    while (span_skip(&rest, "amp;"))
        continue;
    size_t length = 0;
    for (const char *at = rest.start; *at && !strchr("=:", *at) && length < TYPO_MAX_LENGTH; at++) {
        if (isalnum((unsigned char)*at))
            letters[length++] = *at;
    }
    return (struct span){letters, length};
}

/* The parameter of these groups that a misspelt name stands for, or NULL. A short name may have
 * fewer typos, so that cache busters such as t, ts and time stand for nothing. */
static const struct field *find_meant(const char *name, unsigned groups)
{
    char typed_letters[TYPO_MAX_LENGTH], letters[TYPO_MAX_LENGTH];
    struct span typed = letters_of(name, typed_letters);
    int allowed = min_int((int)typed.length / 3, 2);
    const struct field *meant = NULL;
    for (const struct field *field = parameter_table; field->name; field++) {
        if (!(field->group & groups))
            continue;
        int typos = span_count_typos(typed, letters_of(field->name, letters));
        if (typos <= allowed) {
            meant = field;
            allowed = typos - 1;
        }
    }
    return meant;
}

/* Of the routes that take the group, the one whose path starts most like that of `own`. */
static const struct route *nearest_route(const struct route *own, unsigned group)
{
    const struct route *nearest = NULL;
    size_t longest = 0;
    for (const struct route *route = routes; route->path; route++) {
        size_t length = 0;
        while (own->path[length] && own->path[length] == route->path[length])
            length++;
        if (route->takes & group && length > longest) {
            nearest = route;
            longest = length;
        }
    }
    return nearest ? nearest : own;
}

struct name_check {
    const struct request *request;
    struct error *err;
    int status;
};

static bool check_name(void *context, const char *name, const char *value)
{
    (void)value;
    struct name_check *check = context;
    const struct route *route = check->request->route;
    if (is_taken(check->request, name))
        return true;
    /* Any other that some route takes is no typo. A viewer sends its `fps` with a snapshot too. */
    const struct field *known = parameter_find(name, ~0u);
    const struct field *meant = known ? NULL : find_meant(name, route->takes);
    if (known && known->group & PARAMS_NEVER_DROPPED)
        check->status =
            error_set(check->err, FAULT_INVALID,
                      "%s does not take \"%s\"; did you mean %s? If not, leave it out", route->path,
                      known->name, nearest_route(route, known->group)->path);
    else if (meant)
        check->status =
            error_set(check->err, FAULT_INVALID,
                      "unknown parameter \"%.60s\"; did you mean \"%s\"?", name, meant->name);
    return check->status == 0;
}

int query_read(struct request *request, struct error *err)
{
    const struct route *route = request->route;
    if (route->access == ACCESS_PAGE)
        return 0;
    struct name_check check = {request, err};
    each_pair(request, check_name, &check);
    if (check.status < 0)
        return check.status;
    const struct settings *settings = request->http->settings;
    struct view_params default_view = settings_default_view(settings, route->is_endless);
    if (parameters_read(&request->params, route->takes, &default_view, look_up, request, err) < 0)
        return FAULT_INVALID;
    const char *target = view_params_target(&request->params.picture.view);
    if (target && settings_confined(settings))
        return error_set(err, FAULT_FORBIDDEN,
                         "this server is confined to a part of the screen: leave out %s", target);
    return 0;
}

static void put_escaped(FILE *out, const char *text)
{
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++)
        fprintf(out, isalnum(*letter) || strchr("-._~", *letter) ? "%c" : "%%%02X", *letter);
}

struct listing {
    const struct request *request;
    FILE *out;
    size_t capacity;
};

static bool list_if_ignored(void *context, const char *name, const char *value)
{
    (void)value;
    struct listing *list = context;
    size_t length = (size_t)ftell(list->out);
    if (name[0] && !is_taken(list->request, name) &&
        length + sizeof ", " + strlen(name) * strlen("%XX") <= list->capacity) {
        fputs(length ? ", " : "", list->out);
        put_escaped(list->out, name);
    }
    return true;
}

void query_list_ignored(const struct request *request, char *out, size_t capacity)
{
    out[0] = '\0';
    struct listing list = {request, fmemopen(out, capacity, "w"), capacity};
    if (!list.out)
        return;
    each_pair(request, list_if_ignored, &list);
    fclose(list.out);
}

static bool put_pair(void *out, const char *name, const char *value)
{
    fputc(ftell(out) ? '&' : '?', out);
    put_escaped(out, name);
    fputs(value ? "=" : "", out);
    put_escaped(out, value ? value : "");
    return true;
}

char *query_text(const struct request *request)
{
    char *query = NULL;
    size_t size;
    FILE *out = open_memstream(&query, &size);
    if (out) {
        each_pair(request, put_pair, out);
        fclose(out);
    }
    return query;
}
