#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "server/settings/invocation.h"

#define MAX_WORDS 16

static struct invocation call;
static const struct settings *const settings = &call.settings;
static struct error err;
static char words[MAX_WORDS][128];

static int load(const char *const *arguments)
{
    static char *argv[MAX_WORDS]; /* the call borrows it */
    memset(argv, 0, sizeof argv);
    int argc = 0;
    for (; arguments[argc]; argc++) {
        snprintf(words[argc], sizeof words[argc], "%s", arguments[argc]);
        argv[argc] = words[argc];
    }
    settings_free(&call.settings);
    return invocation_load(&call, argc, argv, &err);
}

#define LOAD(...) load((const char *[]){"tilecast", __VA_ARGS__, NULL})

static void assert_accepted(int status)
{
    if (status < 0)
        fail_msg("refused: %s", err.text);
}

static void assert_refused(int status, const char *message)
{
    assert_int_equal(status, FAULT_INVALID);
    if (!strstr(err.text, message))
        fail_msg("\"%s\" lacks \"%s\"", err.text, message);
}

/* The path of a file that holds `text`, valid until the next call. */
static const char *file_of(const char *text)
{
    static char path[32];
    int fd = memfd_create("settings", 0);
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    snprintf(path, sizeof path, "/dev/fd/%d", fd);
    return path;
}

static int reset(void **state)
{
    (void)state;
    settings_free(&call.settings);
    return clearenv();
}

static void the_first_settings_format_still_means_the_same(void **state)
{
    (void)state;
    assert_accepted(LOAD("--config", "tests/fixtures/settings-1.json"));
    assert_string_equal(settings->source, "y4m:clip.y4m");
    assert_string_equal(settings->display, ":7");
    assert_true(settings->view.fps == 12.5);
    assert_string_equal(settings->view.monitor, "HDMI-1");
    assert_true(rect_equal(settings->view.shape.crop, (struct rect){10, 20, 300, 400}));
    struct view_shape shape = settings_default_view(settings, true).shape;
    assert_true(shape.box_width == 640 && shape.box_height == 480 && shape.gray && !shape.cursor);
    assert_true(settings->engine == ENGINE_SCALAR && settings->gpu == 1 && settings->threads == 3);
    assert_true(settings->listen.port == 9000 && settings->max_clients == 50);
    assert_true(settings->history_s == 30 && settings->history_mb == 64 && settings->no_auth);
    assert_string_equal(settings->wall.items[0], "http://kiosk-1:8080/");
    assert_string_equal(settings->wall.items[1], "/kiosk-2/");
    assert_string_equal(settings->token, "open sesame");
    assert_string_equal(settings->allow_hosts.items[0], "kiosk.example.org");
    assert_string_equal(settings->allow_origins.items[0], "https://example.org");
    assert_string_equal(settings->allow_origins.items[1], "http://localhost:3000");
}

static void assert_defaults(void)
{
    assert_string_equal(settings->source, "auto");
    assert_string_equal(settings->listen.host, "127.0.0.1");
    assert_true(settings->listen.port == 8080 && settings->view.fps == 60);
    assert_true(settings->engine == ENGINE_AUTO && settings->max_clients == 1000);
    assert_true(settings->history_s == 0 && settings->history_mb == 256);
    assert_true(!settings->token && !settings->no_auth && !settings_confined(settings));
    assert_true(settings_default_view(settings, true).shape.cursor);
    assert_false(settings_default_view(settings, false).shape.cursor);
}

static void the_sample_file_holds_the_defaults(void **state)
{
    (void)state;
    assert_accepted(LOAD("serve"));
    assert_defaults();
    assert_accepted(LOAD("--config", "conf/tilecast.json"));
    assert_defaults();
}

static void a_flag_beats_a_variable_which_beats_the_file(void **state)
{
    (void)state;
    setenv("TILECAST_CONFIG",
           file_of("{\"gpu\": 1, \"history\": 1, \"max-clients\": 1, \"scale\": 0.5, "
                   "\"wall\": [\"/a/\"], \"token-file\": \"/absent\"}"),
           1);
    setenv("TILECAST_HISTORY", "2", 1);
    setenv("TILECAST_MAX_CLIENTS", "2", 1);
    setenv("TILECAST_WALL", "/b/, /c/", 1);
    setenv("TILECAST_TOKEN", "secret", 1);
    assert_accepted(LOAD("--max-clients=3", "--width", "100"));
    assert_true(settings->gpu == 1 && settings->history_s == 2 && settings->max_clients == 3);
    assert_true(settings->view.shape.scale == 0 && settings->view.shape.box_width == 100);
    assert_int_equal(settings->wall.count, 2);
    assert_string_equal(settings->wall.items[1], "/c/");
    assert_string_equal(settings->token, "secret");
}

static void run_takes_its_command_whole(void **state)
{
    (void)state;
    assert_accepted(LOAD("--fps", "5", "run", "-o", "a.tcs", "--", "--help", "--", "-o"));
    assert_string_equal(call.program[0], "--help");
    assert_string_equal(call.program[2], "-o");
    assert_true(!call.program[3] && !call.wants_help && settings->view.fps == 5);
    assert_accepted(LOAD("run", "-o", "a.tcs", "--keep=failed", "pytest", "--keep", "-x"));
    assert_string_equal(call.program[0], "pytest");
    assert_string_equal(call.program[2], "-x");
    assert_refused(LOAD("run", "--"), "a command is missing");
    assert_refused(LOAD("run", "--display", ":0", "true"), "run has no option --display");
}

static void a_screen_size_is_read_as_people_type_it(void **state)
{
    (void)state;
    static const char *const same[] = {"800x600", " 800 X 600 ", "800×600", "800x600x24"};
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_accepted(LOAD("run", "--size", same[i], "true"));
        struct screen_size size = settings->size;
        assert_true(size.width == 800 && size.height == 600 && size.depth == 24);
    }
    static const char *const bad[] = {"800",     "800x",      "0x600",       "-8x6",
                                      "8x6x24x", "32768x600", "20000x20000", "4294967297x1"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refused(LOAD("run", "--size", bad[i], "true"), "expected WxH or WxHxDEPTH");
    assert_refused(LOAD("run", "--size", "8x6x32", "true"), "a depth of 8, 15, 16, 24 or 30");
}

static void files_saved_on_windows_work(void **state)
{
    (void)state;
    assert_accepted(LOAD("--config", file_of("\xef\xbb\xbf{\r\n\t\"fps\": 30\r\n}\r\n")));
    assert_true(settings->view.fps == 30);
    assert_refused(LOAD("--config", file_of("\xef\xbb\xbf{\r\n\r\n\"fps\": 0\r\n}")), ":3: fps is");
    assert_accepted(LOAD("--token-file", file_of("\xef\xbb\xbfsecret\r\n")));
    assert_string_equal(settings->token, "secret");
}

static void a_bad_file_names_the_line_and_the_key(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{\n\"max_clients\": 5}",
         ":2: unknown key \"max_clients\"; did you mean \"max-clients\"?"},
        {"{\"wall\": [\n\"/a/\"],\n\"history\": -1}", ":3: history is \"-1\", expected a whole"},
        {"{\"fps\": 1,\n\"fps\": 2}", ":2: fps is already set on line 1"},
        {"{\"gray\": []}", ":1: gray must be true or false"},
        {"{\"crop\": [1, 2, 3, 4]}", ":1: crop must be written as \"X,Y,W,H\""},
        {"{\"output\": \"a.png\"}", ":1: output cannot be set in a file"},
        {"{\n\"fps\": 30,\n}", ":3:1: not valid JSON: remove the comma"},
        {"{\n// slow\n}", ":2:1: not valid JSON: comments"},
        {"[]", ":1: expected an object"},
        {"", "the file is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = file_of(cases[i][0]);
        assert_refused(LOAD("--config", path), cases[i][1]);
        assert_memory_equal(err.text, path, strlen(path));
    }
}

static void a_bad_call_names_its_cause(void **state)
{
    (void)state;
    assert_refused(LOAD("--lisen", "80"), "unknown option --lisen; did you mean --listen?");
    assert_refused(LOAD("--max", "5"), "unknown option --max");
    assert_refused(LOAD("-x"), "unknown option -x");
    assert_refused(LOAD("--engine", "gpu"), "--engine is \"gpu\", expected auto, cuda, cpu,");
    assert_refused(LOAD("--token", "--listen", "80"), "--token needs a value");
    assert_refused(LOAD("--fps"), "--fps needs a value");
    assert_refused(LOAD("shot", "--gray", "0"), "as in --gray=0");
    assert_refused(LOAD("shoot"), "unknown command \"shoot\"");
    assert_refused(LOAD("shot", "--listen", "80"), "shot has no option --listen");
    assert_refused(LOAD("diff", "a.png"), "a file is missing");
    assert_refused(LOAD("--tls-key", "key.pem"), "both --tls-cert and --tls-key");
    assert_refused(LOAD("--allow-origin", "*"), "no path or wildcard");
    assert_refused(LOAD("--wall", "javascript:alert(1)"), "expected a URL");
    setenv("TILECAST_FPS", "fast", 1);
    assert_refused(LOAD("serve"), "TILECAST_FPS: fps is \"fast\"");
}

static void the_screen_is_never_opened_by_accident(void **state)
{
    (void)state;
    assert_refused(LOAD("--listen", "0.0.0.0:80"), "--token or --token-file, or else --no-auth");
    assert_refused(LOAD("--listen", "[::]:80", "--no-auth=0"), "--no-auth");
    assert_accepted(LOAD("--listen", "0.0.0.0:80", "--no-auth"));
    assert_refused(LOAD("--token", " "), "empty");
    assert_refused(LOAD("--token-file", file_of("\n")), "empty");
    setenv("TILECAST_WINDOW", "", 1);
    assert_refused(LOAD("serve"), "TILECAST_WINDOW is empty");
}

static void control_is_refused_where_it_would_not_be_safe(void **state)
{
    (void)state;
#define SECRET "0123456789abcdef"
    assert_accepted(LOAD("--control-token", SECRET));
    assert_null(strstr(words[2], "0123"));
    assert_refused(LOAD("--control-token", "0123456789abcde"), "16 characters or more");
    assert_refused(LOAD("--control-token", SECRET, "--token", SECRET), "same as the view token");
    assert_refused(LOAD("--control-token", SECRET, "--crop", "0,0,9,9"), "cannot be confined");
    assert_refused(LOAD("--control-token", SECRET, "--monitor", "0"), "cannot be confined");
    assert_refused(LOAD("--control-token", SECRET, "--window", "5"), "cannot be confined");
    assert_refused(LOAD("--control-token", SECRET, "--listen", "0.0.0.0:80"), "--no-auth");
    assert_refused(LOAD("--control-token", SECRET, "--control-token-file", "a"), "give one");
    setenv("TILECAST_CONTROL_TOKEN", "weaker", 1);
    assert_accepted(LOAD("--control-token-file", file_of("\xef\xbb\xbf" SECRET "\r\n")));
    assert_string_equal(settings->control_token, SECRET);
}

static void a_token_shows_in_no_message_and_not_in_ps(void **state)
{
    (void)state;
    assert_accepted(LOAD("--token", "hush", "--listen", "0.0.0.0:80"));
    assert_string_equal(words[2], "****");
    assert_refused(LOAD("--config", file_of("{\"token\": hush}")), "not valid JSON");
    assert_null(strstr(err.text, "hush"));
    assert_refused(LOAD("--wall", "kiosk/?token=hush"), "--wall");
    assert_null(strstr(err.text, "hush"));
}

static void a_command_ignores_the_settings_of_others(void **state)
{
    (void)state;
    setenv("TILECAST_FPS", "5", 1);
    setenv("TILECAST_LISTEN", "0.0.0.0:80", 1);
    assert_accepted(LOAD("-o", "-", "decode", "-", "--config", file_of("{\"fps\": 7}")));
    assert_true(call.command == COMMAND_DECODE && settings->constant_fps == 0);
    assert_string_equal(call.operands[0], "-");
    assert_accepted(LOAD("--fps", "30", "decode", "--", "--odd.tcs"));
    assert_true(settings->constant_fps == 30);
    assert_string_equal(call.operands[0], "--odd.tcs");
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, reset, reset)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_first_settings_format_still_means_the_same),
        TEST(the_sample_file_holds_the_defaults),
        TEST(a_flag_beats_a_variable_which_beats_the_file),
        TEST(run_takes_its_command_whole),
        TEST(a_screen_size_is_read_as_people_type_it),
        TEST(files_saved_on_windows_work),
        TEST(a_bad_file_names_the_line_and_the_key),
        TEST(a_bad_call_names_its_cause),
        TEST(the_screen_is_never_opened_by_accident),
        TEST(control_is_refused_where_it_would_not_be_safe),
        TEST(a_token_shows_in_no_message_and_not_in_ps),
        TEST(a_command_ignores_the_settings_of_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
