/* Holds docs/openapi.json against the route table. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "server/http/routes.h"

static int load(void **document)
{
    *document = json_load_file("docs/openapi.json", JSON_REJECT_DUPLICATES, NULL);
    return *document ? 0 : -1;
}

static int unload(void **document)
{
    json_decref(*document);
    return 0;
}

static void it_has_each_route_and_no_other(void **document)
{
    json_t *paths = json_object_get(*document, "paths");
    size_t count = 0;
    for (const struct route *route = routes; route->path; route++, count++) {
        json_t *methods = json_object_get(paths, route->path);
        json_t *operation = json_object_get(methods, strcmp(route->method, "GET") ? "post" : "get");
        if (!operation || json_object_size(methods) != 1)
            fail_msg("%s must be described with %s alone", route->path, route->method);
        bool is_open = json_object_get(operation, "security");
        if (is_open != (route->access != ACCESS_TOKEN))
            fail_msg("the two disagree on whether %s needs the token", route->path);
    }
    assert_int_equal(json_object_size(paths), count);
}

static void it_has_the_program_s_version(void **document)
{
    json_t *version = json_object_get(json_object_get(*document, "info"), "version");
    assert_string_equal(json_string_value(version), TILECAST_VERSION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_has_each_route_and_no_other),
        cmocka_unit_test(it_has_the_program_s_version),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
