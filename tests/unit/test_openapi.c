/* Holds docs/openapi.json against the route table. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ctype.h>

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
    size_t unmatched = 0;
    const char *path;
    json_t *methods;
    json_object_foreach(paths, path, methods) unmatched += json_object_size(methods);
    for (const struct route *route = routes; route->path; route++, unmatched--) {
        char method[8] = "";
        for (size_t i = 0; route->method[i]; i++)
            method[i] = (char)tolower(route->method[i]);
        json_t *operation = json_object_get(json_object_get(paths, route->path), method);
        if (!operation)
            fail_msg("%s %s is not described", route->method, route->path);
        json_t *security = json_object_get(operation, "security");
        bool controls = json_object_get(json_array_get(security, 0), "control");
        if (controls != (route->access == ACCESS_CONTROL) ||
            !security != (route->access == ACCESS_TOKEN))
            fail_msg("the two disagree on which token %s needs", route->path);
    }
    assert_int_equal(unmatched, 0);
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
