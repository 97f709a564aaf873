#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/portable.h"
#include "server/api/names.h"

static void texts_are_compared_as_a_person_would(void **state)
{
    (void)state;
    static const struct {
        const char *typed, *shown;
        enum likeness likeness;
    } cases[] = {
        {"Save", "Save    ", LIKE_SPELT_ALIKE},
        {"save as", "Save  As…", LIKE_READ_ALIKE},
        {"Save As...", "Save As…", LIKE_READ_ALIKE},
        {"Name:", "Name", LIKE_READ_ALIKE},
        {"Nom", "Nom\u00a0:", LIKE_READ_ALIKE},
        {"ÜBER", "über", LIKE_READ_ALIKE},
        {"файл", "Файл", LIKE_READ_ALIKE},
        {"caf\u00e9", "Cafe\u0301", LIKE_READ_ALIKE},
        {"E\u0301dition", "\u00c9dition", LIKE_READ_ALIKE},
        {"\ud55c", "\u1112\u1161\u11ab", LIKE_READ_ALIKE},
        {"SCHLIESSEN", "Schließen", LIKE_READ_ALIKE},
        {"iptal", "İptal", LIKE_READ_ALIKE},
        {"cafe", "cafe\u0301", LIKE_NOT},
        {"x2", "x²", LIKE_NOT},
        {"Don't Save", "Don’t Save", LIKE_READ_ALIKE},
        {"-", "−", LIKE_READ_ALIKE},
        {"a.txt", "\u2068a.txt\u2069", LIKE_READ_ALIKE},
        {"...", "…", LIKE_READ_ALIKE},
        {"one two", "one\ntwo", LIKE_READ_ALIKE},
        {"Save", "Save As", LIKE_WORDS},
        {"7", "3 + 4 = 7.", LIKE_WORDS},
        {"-7", "= −7", LIKE_WORDS},
        {"世界", "你好世界", LIKE_WORDS},
        {"aab", "aaab aab", LIKE_WORDS},
        {"Save", "Saved", LIKE_PART},
        {"7", "17", LIKE_PART},
        {"7", "7.5", LIKE_PART},
        {"7", "0,7", LIKE_PART},
        {"7", "−7", LIKE_PART},
        {"...", "", LIKE_NOT},
        {":", "...", LIKE_NOT},
        {"Save As", "Save", LIKE_NOT},
        {"\xff\xe2", "x", LIKE_NOT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (text_likeness(cases[i].typed, cases[i].shown) != cases[i].likeness)
            fail_msg("\"%s\" for \"%s\"", cases[i].typed, cases[i].shown);
    }
}

static void a_part_keeps_its_case_but_not_the_form_of_its_accents(void **state)
{
    (void)state;
    assert_true(text_is_part_of("r\u00e9sum\u00e9", "re\u0301sume\u0301.txt - Mousepad"));
    assert_true(text_is_part_of("re\u0301sume\u0301", "r\u00e9sum\u00e9.txt - Mousepad"));
    assert_false(text_is_part_of("mousepad", "Mousepad"));
    assert_false(text_is_part_of("\xff", "Mousepad"));
}

static void a_typo_is_nearer_than_a_short_text(void **state)
{
    (void)state;
    assert_true(text_distance("Prefrences", "Preferences…") < text_distance("Prefrences", "Print"));
    assert_true(text_distance("Save", "Save As") < text_distance("Save", "Copy"));
}

static void roles_go_by_their_common_names_too(void **state)
{
    (void)state;
    assert_true(role_matches("Check_Box", "check box"));
    assert_true(role_matches("menuitem", "menu item"));
    assert_true(role_matches("button", "toggle button"));
    assert_false(role_matches("push button", "toggle button"));
    assert_false(role_matches("menu", "menu item"));
}

static void a_quote_is_one_line_of_whole_characters(void **state)
{
    (void)state;
    char text[128] = "";
    text_append_quoted(text, sizeof text, "a\nb世界世界世界世界世界世界世界世界x");
    assert_string_equal(text, "\"a b世界世界世界世界世界世界世界世\"...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texts_are_compared_as_a_person_would),
        cmocka_unit_test(a_part_keeps_its_case_but_not_the_form_of_its_accents),
        cmocka_unit_test(a_typo_is_nearer_than_a_short_text),
        cmocka_unit_test(roles_go_by_their_common_names_too),
        cmocka_unit_test(a_quote_is_one_line_of_whole_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
