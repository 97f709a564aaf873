#include "server/http/query.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "server/api/text.h"
#include "server/http/routes.h"

static const char *look_up(void *context, const char *name, int index)
{
    const struct request *request = context;
    for (const struct pair *pair = request->query; pair->name; pair++) {
        if (strcasecmp(pair->name, name) == 0 && index-- == 0)
            return pair->value ? pair->value : "";
    }
    return NULL;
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

/* For a name that the route does not take. One that another route takes is no typo: the viewer
 * sends its `fps` with a snapshot too. */
static int check_other_name(const struct route *route, const char *name, struct error *err)
{
    const struct field *known = parameter_find(name, ~0u);
    if (known && !(known->group & ~PARAMS_NEVER_DROPPED))
        return error_set(err, FAULT_INVALID,
                         "%s does not take \"%s\"; did you mean %s? If not, leave it out",
                         route->path, known->name, nearest_route(route, known->group)->path);
    const struct field *meant = known ? NULL : find_meant(name, route->takes);
    if (!meant)
        return 0;
    return error_set(err, FAULT_INVALID, "unknown parameter \"%.60s\"; did you mean \"%s\"?", name,
                     meant->name);
}

int query_read(struct request *request, struct error *err)
{
    const struct route *route = request->route;
    if (route->access == ACCESS_PAGE)
        return 0;
    for (const struct pair *pair = request->query; pair->name; pair++) {
        if (!is_taken(request, pair->name) && check_other_name(route, pair->name, err) < 0)
            return FAULT_INVALID;
    }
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

void query_list_ignored(const struct request *request, char *out, size_t capacity)
{
    out[0] = '\0';
    FILE *list = fmemopen(out, capacity, "w");
    if (!list)
        return;
    for (const struct pair *pair = request->query; pair->name; pair++) {
        size_t length = (size_t)ftell(list);
        if (pair->name[0] && !is_taken(request, pair->name) &&
            length + sizeof ", " + strlen(pair->name) * strlen("%XX") <= capacity) {
            fputs(length ? ", " : "", list);
            put_escaped(list, pair->name);
        }
    }
    fclose(list);
}

char *query_text(const struct request *request)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (const struct pair *pair = request->query; pair->name; pair++) {
        fputc(pair == request->query ? '?' : '&', out);
        put_escaped(out, pair->name);
        fputs(pair->value ? "=" : "", out);
        put_escaped(out, pair->value ? pair->value : "");
    }
    fclose(out);
    return text;
}
