#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "server/api/parameters.h"
#include "server/api/values.h"
#include "server/mcp/tools.h"
#include "server/settings/listen_address.h"

static struct error err;

static const char *find_pair(void *context, const char *name, int index)
{
    for (const char **pair = context; *pair; pair += 2) {
        if (strcmp(pair[0], name) == 0 && index-- == 0)
            return pair[1];
    }
    return NULL;
}

#define PARSE(params, ...)                                                                         \
    view_params_parse(params, find_pair, (const char *[]){__VA_ARGS__, NULL}, &err)

static void takes_values_as_people_type_them(void **state)
{
    (void)state;
    struct view_params params = {0};
    assert_int_equal(PARSE(&params, "crop", " -5, 6 ,70,80\r\n", "scale", " .5 ", "gray", "YES ",
                           "cursor", "", "window", " 0X40000a\n", "fps", "0.25"),
                     0);
    assert_true(rect_equal(params.shape.crop, (struct rect){-5, 6, 70, 80}));
    assert_true(params.shape.scale == 0.5 && params.fps == 0.25);
    assert_true(params.shape.gray && params.shape.cursor);
    assert_int_equal(params.window, 0x40000a);

    assert_int_equal(PARSE(&params, "window", "010", "gray", "Off"), 0);
    assert_int_equal(params.window, 10);
    assert_false(params.shape.gray);
}

static void a_size_replaces_all_three_defaults(void **state)
{
    (void)state;
    struct view_params params = {.shape = {.box_width = 640, .box_height = 480, .gray = true}};
    assert_int_equal(PARSE(&params, "unknown", "1"), 0);
    assert_int_equal(params.shape.box_width, 640);

    assert_int_equal(PARSE(&params, "height", "100"), 0);
    assert_int_equal(params.shape.box_width, 0);
    assert_int_equal(params.shape.box_height, 100);

    assert_int_equal(PARSE(&params, "scale", "4"), 0);
    assert_int_equal(params.shape.box_height, 0);

    assert_int_equal(PARSE(&params, "width", "10"), 0);
    assert_true(params.shape.scale == 0 && params.shape.gray);
}

static void a_monitor_and_a_window_replace_each_other(void **state)
{
    (void)state;
    struct view_params params = {.window = 7};
    assert_int_equal(PARSE(&params, "monitor", " HDMI-1 "), 0);
    assert_string_equal(params.monitor, "HDMI-1");
    assert_int_equal(params.window, 0);
    assert_int_equal(PARSE(&params, "window", "9"), 0);
    assert_string_equal(params.monitor, "");
}

static void refuses_parameters_that_contradict(void **state)
{
    (void)state;
    struct view_params params = {0};
    assert_int_equal(PARSE(&params, "monitor", "0", "window", "9"), FAULT_INVALID);
    assert_int_equal(PARSE(&params, "scale", "1", "height", "9"), FAULT_INVALID);
}

static void a_refusal_names_the_parameter(void **state)
{
    (void)state;
    static const char *const bad[][2] = {
        {"scale", "0"},          {"scale", "4.01"},
        {"scale", "nan"},        {"scale", "0,5"},
        {"scale", "0x1"},        {"scale", ""},
        {"width", "0"},          {"width", "12px"},
        {"width", "4294967297"}, {"height", "1.5"},
        {"gray", "2"},           {"cursor", "maybe"},
        {"crop", "1,2,3"},       {"crop", "1,2,3,4,5"},
        {"crop", "0,0,0,1"},     {"crop", "2147483647,0,1,1"},
        {"window", "0"},         {"window", "-1"},
        {"window", "0x"},        {"window", "0x100000000"},
        {"monitor", " "},        {"fps", "-1"},
        {"fps", "inf"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct view_params params = {0};
        assert_int_equal(PARSE(&params, bad[i][0], bad[i][1]), FAULT_INVALID);
        assert_memory_equal(err.text, bad[i][0], strlen(bad[i][0]));
        assert_non_null(strstr(err.text, "expected"));
    }
}

static void a_refusal_quotes_plain_ascii(void **state)
{
    (void)state;
    int number;
    assert_int_equal(value_int("n", "\xff\r\nx", 1, 9, &number, &err), FAULT_INVALID);
    assert_string_equal(err.text, "n is \"???x\", expected a whole number from 1 to 9");
}

static void sequence_numbers_use_all_64_bits(void **state)
{
    (void)state;
    uint64_t seq;
    assert_int_equal(value_u64("since", "18446744073709551615\r", &seq, &err), 1);
    assert_true(seq == UINT64_MAX);
    assert_int_equal(value_u64("since", "18446744073709551616", &seq, &err), FAULT_INVALID);
    assert_int_equal(value_u64("since", "-1", &seq, &err), FAULT_INVALID);
}

static void a_view_is_written_as_it_was_given(void **state)
{
    (void)state;
    struct view_params view = {0};
    assert_int_equal(PARSE(&view, "width", "9", "fit", "exact", "gray", "no"), 0);
    assert_int_equal(PARSE(&view, "scale", "0.0009765625"), 0);
    char text[100] = "";
    FILE *query = fmemopen(text, sizeof text, "w");
    view_params_write(query, &view);
    fclose(query);
    assert_string_equal(text, "scale=0.0009765625&gray=0&");
}

/* Nothing else would notice a default that its own row refuses. */
static void assert_defaults_are_valid(const struct field *list)
{
    for (const struct field *field = list; field && field->name; field++) {
        struct parameters room = {0};
        if (field->default_text)
            assert_int_equal(field_read_text(field, field->name, field->default_text, &room, &err),
                             1);
    }
}

static void the_tables_take_their_own_defaults_and_examples(void **state)
{
    (void)state;
    assert_defaults_are_valid(parameter_table);
    assert_defaults_are_valid(acting_arguments);
    for (const struct tool *tool = tool_table; tool->name; tool++)
        assert_defaults_are_valid(tool->arguments);
    for (enum action_kind kind = 0; kind < ACTION_KIND_COUNT; kind++) {
        const struct action_spec *action = &action_table[kind];
        assert_defaults_are_valid(action->fields);
        char text[200];
        snprintf(text, sizeof text, "[{\"do\": \"%s\", %s}]", action->name, action->example);
        struct batch batch;
        assert_int_equal(batch_from_text(&batch, text, strlen(text), &err), 0);
        assert_int_equal(batch.actions[0].kind, kind);
        batch_free(&batch);
    }
}

static void tells_private_addresses_from_open_ones(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int family, port;
        bool private;
    } cases[] = {
        {" 9000 ", AF_INET, 9000, true},   {"localhost:0", AF_INET, 0, true},
        {"127.8.0.1:1", AF_INET, 1, true}, {"0.0.0.0:65535", AF_INET, 65535, false},
        {"[::1]:80", AF_INET6, 80, true},  {"[::]:80", AF_INET6, 80, false},
        {"unix:a:1", AF_UNIX, 0, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct listen_address address;
        assert_int_equal(listen_address_parse("listen", cases[i].text, &address, &err), 1);
        assert_int_equal(listen_address_resolve(&address, &err), 0);
        assert_int_equal(address.socket.any.sa_family, cases[i].family);
        assert_int_equal(address.port, cases[i].port);
        assert_int_equal(listen_address_is_private(&address), cases[i].private);
    }
}

static void refuses_malformed_addresses(void **state)
{
    (void)state;
    static const char *const bad[] = {
        "", "65536", "localhost", ":80", "::1:80", "[::1]", "[]:80", "[:80", "unix:", "http://a:1",
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct listen_address address;
        assert_int_equal(listen_address_parse("listen", bad[i], &address, &err), FAULT_INVALID);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_values_as_people_type_them),
        cmocka_unit_test(a_size_replaces_all_three_defaults),
        cmocka_unit_test(a_monitor_and_a_window_replace_each_other),
        cmocka_unit_test(refuses_parameters_that_contradict),
        cmocka_unit_test(a_refusal_names_the_parameter),
        cmocka_unit_test(a_refusal_quotes_plain_ascii),
        cmocka_unit_test(sequence_numbers_use_all_64_bits),
        cmocka_unit_test(a_view_is_written_as_it_was_given),
        cmocka_unit_test(the_tables_take_their_own_defaults_and_examples),
        cmocka_unit_test(tells_private_addresses_from_open_ones),
        cmocka_unit_test(refuses_malformed_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
