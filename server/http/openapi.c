/* Makes /openapi.json from the tables of routes, parameters and actions. The file openapi.json
 * beside this one has the rest: the schemas of replies, the headers and the request bodies. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "server/api/actions.h"
#include "server/http/assets.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

static json_t *reference(const char *kind, const char *name)
{
    return json_pack("{so}", "$ref", json_sprintf("#/components/%s/%s", kind, name));
}

/* A value as a query spells it, as JSON of its schema's type. NULL for NULL. */
static json_t *typed_value(const json_t *schema, const char *text)
{
    const char *type = json_string_value(json_object_get(schema, "type"));
    if (!text || !type)
        return NULL;
    if (strcmp(type, "boolean") == 0)
        return json_boolean(strcmp(text, "0") != 0);
    if (strcmp(type, "array") == 0)
        return json_pack("[s]", text);
    return strcmp(type, "string") == 0 ? json_string(text)
                                       : json_loads(text, JSON_DECODE_ANY, NULL);
}

static json_t *describe_parameter(const struct field *field)
{
    json_t *schema = field_schema(field, SCHEMA_FOR_PROGRAMS);
    json_object_set_new(schema, "default", typed_value(schema, field->default_text));
    json_t *example = typed_value(schema, field->example ? field->example : field->default_text);
    return json_pack("{ss ss ss so so*}", "name", field->name, "in", "query", "description",
                     field->description, "schema", schema, "example", example);
}

/* Routes of two kinds have a parameter named "until". */
static const char *key_of(const struct field *field)
{
    return field->group == PARAMS_UNTIL_FOUND ? "until_found" : field->name;
}

static json_t *describe_parameters(const struct route *route)
{
    json_t *list = route->takes ? json_array() : NULL;
    for (const struct field *field = parameter_table; field->name; field++) {
        if (field->group & route->takes)
            json_array_append_new(list, reference("parameters", key_of(field)));
    }
    return list;
}

static json_t *describe_headers(const struct route *route)
{
    bool is_about_frame = route->finish == pictures_finish && route->takes & PARAMS_WAIT;
    const struct {
        const char *name;
        bool is_sent;
    } headers[] = {
        {"ETag", route->has_etag},
        {"X-Frame-Seq", is_about_frame},
        {"X-Frame-Time", is_about_frame},
        {"X-Source-Rect", is_about_frame},
        {"X-Wait", is_about_frame},
        {"X-Programs", is_about_frame},
        {"X-Clip-Missing", route->takes & PARAMS_REPLAY},
        {"X-Ignored", route->access != ACCESS_PAGE},
    };
    json_t *described = json_object();
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (headers[i].is_sent)
            json_object_set_new(described, headers[i].name, reference("headers", headers[i].name));
    }
    return described;
}

static json_t *describe_content(const char *reply)
{
    if (strchr(reply, '/'))
        return json_pack("{s{}}", reply);
    return json_pack("{s{so}}", "application/json", "schema", reference("schemas", reply));
}

static json_t *describe_responses(const struct route *route)
{
    json_t *responses =
        route->reply ? json_pack("{s{ss so so}}", "200", "description", route->summary, "headers",
                                 describe_headers(route), "content", describe_content(route->reply))
        : route->is_upgrade ? json_pack("{s{ss}}", "101", "description", route->summary)
                            : json_pack("{s{ss}}", "204", "description", "It was taken.");
    if (route->finish == clipboard_finish_get)
        json_object_set_new(json_object_get(json_object_get(responses, "200"), "content"),
                            CLIPBOARD_PNG_TYPE, json_object());
    if (route->has_etag)
        json_object_set_new(responses, "304",
                            json_pack("{ss}", "description", "If-None-Match holds the ETag."));
    json_object_set_new(responses, "default", reference("responses", "Error"));
    return responses;
}

static void add_route(json_t *paths, const struct route *route)
{
    json_t *security = route->access == ACCESS_TOKEN     ? NULL
                       : route->access == ACCESS_CONTROL ? json_pack("[{s[]}]", "control")
                                                         : json_array();
    json_t *operation =
        json_pack("{ss ss so* so* so* so}", "operationId", route->id, "summary", route->summary,
                  "security", security, "parameters", describe_parameters(route), "requestBody",
                  route->body ? reference("requestBodies", route->body) : NULL, "responses",
                  describe_responses(route));
    char method[8] = "";
    for (size_t i = 0; route->method[i]; i++)
        method[i] = (char)tolower(route->method[i]);
    if (!json_object_get(paths, route->path))
        json_object_set_new(paths, route->path, json_object());
    json_object_set_new(json_object_get(paths, route->path), method, operation);
}

/* Unless it says otherwise, a schema with properties is of an object that has all of them. */
static void complete_schema(json_t *schema)
{
    json_t *properties = json_object_get(schema, "properties"), *required = json_array(), *member;
    const char *name;
    json_object_foreach(properties, name, member)
        json_array_append_new(required, json_string(name));
    json_object_foreach(schema, name, member) complete_schema(member);
    json_t *defaults = json_pack("{ss so}", "type", "object", "required", required);
    if (properties)
        json_object_update_missing(schema, defaults);
    json_decref(defaults);
}

int openapi_send(struct request *request, struct error *err)
{
    json_t *document = json_loads((const char *)openapi_template, 0, NULL);
    json_t *components = json_object_get(document, "components");
    json_object_set_new(json_object_get(document, "info"), "version",
                        json_string(TILECAST_VERSION));
    for (const struct route *route = routes; route->path; route++)
        add_route(json_object_get(document, "paths"), route);
    for (const struct field *field = parameter_table; field->name; field++)
        json_object_set_new(json_object_get(components, "parameters"), key_of(field),
                            describe_parameter(field));
    complete_schema(json_object_get(components, "schemas"));
    json_object_set_new(json_object_get(components, "schemas"), "Action",
                        actions_schema(SCHEMA_FOR_PROGRAMS));
    char *text = json_dumps(document, JSON_INDENT(2));
    json_decref(document);
    if (!text)
        return error_no_memory(err);
    unsigned long checksum = crc32_z(0, (const Bytef *)text, strlen(text));
    struct MHD_Response *response = response_of_text(text, "application/json");
    response_add_header(response, "ETag", "\"%lu\"", checksum);
    reply_send(request, MHD_HTTP_OK, response);
    return 0;
}
