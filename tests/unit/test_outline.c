#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "server/mcp/outline.h"

#define ON STATE_BIT(STATE_ENABLED)
#define CELL (ON | STATE_BIT(STATE_TRANSIENT) | STATE_BIT(STATE_EDITABLE))
#define ROOMY 10000

static struct error err;

static const struct element form[] = {
    {"e1", "frame", "Form", "", ON | STATE_BIT(STATE_ACTIVE), -1, {0, 0, 200, 100}},
    {"e2", "panel", "", "", ON, 0, {0, 0, 200, 100}},
    {"e3", "label", "Name", "Name", ON, 1, {0, 0, 40, 20}},
    {"e4", "text", "Name", "a \"b\"\nc", ON | STATE_BIT(STATE_EDITABLE), 1, {40, 0, 100, 20}},
    {"e5", "push button", "OK", "", ON, 1, {0, 20, 40, 20}},
    {"e6", "label", "OK", "OK", ON, 4, {0, 20, 40, 20}},
    {"e7", "push button", "Undo", "", 0, 1, {40, 20, 40, 20}},
    {"e8", "table", "Sheet", "", ON, 1, {0, 40, 200, 60}},
    {"e9", "table cell", "A1", "", CELL, 7, {0, 40, 100, 60}},
    {"e10", "table cell", "B1", "12", CELL, 7, {100, 40, 100, 60}},
};

static struct outline outline_of(const struct element *elements, int count)
{
    struct element_tree *tree = calloc(1, sizeof *tree);
    *tree = (struct element_tree){1, .elements = calloc((size_t)count, sizeof *elements),
                                  .count = count};
    memcpy(tree->elements, elements, (size_t)count * sizeof *elements);
    struct outline outline;
    assert_int_equal(outline_init(&outline, tree, &err), 0);
    for (int i = 0; i < count; i++)
        outline.items[i] = (struct outline_item){true, elements[i].place};
    element_tree_unref(&tree);
    return outline;
}

/* With no `before`, the whole. It lasts until the next call. */
static const char *text_of(const struct outline *before, const struct outline *outline,
                           size_t max_bytes)
{
    static char text[ROOMY + 1];
    struct bytes out = {0};
    assert_int_equal(before ? outline_write_changes(before, outline, max_bytes, &out, &err)
                            : outline_write(outline, max_bytes, &out, &err),
                     0);
    assert_in_range(out.size, 1, max_bytes);
    snprintf(text, sizeof text, "%.*s", (int)out.size, (const char *)out.data);
    bytes_free(&out);
    return text;
}

static void leaves_out_what_says_nothing(void **state)
{
    (void)state;
    struct outline outline = outline_of(form, COUNT_OF(form));
    assert_string_equal(text_of(NULL, &outline, ROOMY),
                        "frame \"Form\" e1 @100,50 active\n"
                        " text \"Name\" e4=\"a \\\"b\\\"\\nc\" @90,10\n"
                        " push button \"OK\" e5 @20,30, \"Undo\" e7 @60,30 disabled\n"
                        " table \"Sheet\" e8 @100,70 with cells \"A1\" to \"B1\"\n"
                        "  table cell \"B1\" e10=\"12\" @150,70\n");
    for (int i = 0; i < outline.tree->count; i++)
        outline.items[i].is_shown = i == 8;
    assert_string_equal(text_of(NULL, &outline, ROOMY), "table cell \"A1\" e9 @50,70\n");
    outline_release(&outline);
}

static void drops_places_first_and_then_the_least_telling(void **state)
{
    (void)state;
    struct element many[200] = {form[0]};
    for (int i = 1; i < 200; i++) {
        many[i] = (struct element){"", "link", "Somewhere", "", ON, 0, {i, i, 2, 2}};
        snprintf(many[i].ref, sizeof many[i].ref, "e%d", (uint8_t)(i + 1));
    }
    many[199].states |= STATE_BIT(STATE_FOCUSED);
    struct outline outline = outline_of(many, COUNT_OF(many));
    assert_non_null(strchr(text_of(NULL, &outline, ROOMY), '@'));
    assert_null(strchr(text_of(NULL, &outline, 4000), '@'));
    assert_null(strstr(text_of(NULL, &outline, 4000), "left out"));
    assert_string_equal(text_of(NULL, &outline, 150),
                        "frame \"Form\" e1 active\n"
                        " link \"Somewhere\" e2, \"Somewhere\" e3, \"Somewhere\" e200 focused\n"
                        "196 more are left out: ask by role, name or text, or crop\n");
    outline_release(&outline);
}

static void tells_what_has_gone_come_and_changed(void **state)
{
    (void)state;
    struct outline before = outline_of(form, COUNT_OF(form));
    struct outline after = outline_of(form, COUNT_OF(form));
    assert_string_equal(text_of(&before, &after, ROOMY), "No element has changed\n");

    struct element *elements = after.tree->elements;
    after.items[4].is_shown = after.items[5].is_shown = false;
    elements[6] = (struct element){"e11", "check box", "Agree", "", ON, 1};
    elements[8].text = "5";
    elements[9].text = "";
    after.items[3].place.x += 10;
    assert_string_equal(text_of(&before, &after, ROOMY),
                        "- push button \"OK\" e5, \"Undo\" e7\n"
                        "~ text \"Name\" e4=\"a \\\"b\\\"\\nc\" @100,10\n"
                        "+ check box \"Agree\" e11 @60,30\n"
                        "~ table cell \"A1\" e9=\"5\" @50,70, \"B1\" e10=\"\" @150,70\n");
    outline_release(&before);
    outline_release(&after);
}

static void a_silent_program_has_not_gone(void **state)
{
    (void)state;
    struct outline before = outline_of(form, COUNT_OF(form)), after = outline_of(form, 1);
    after.items[0].is_shown = false;
    assert_string_equal(text_of(&before, &after, ROOMY), "- frame \"Form\" e1\n");
    after.tree->notes = malloc(sizeof(struct element_note));
    after.tree->notes[after.tree->note_count++] =
        (struct element_note){GAP_NO_ANSWER, 0, "\"one\nline\" did not answer"};
    assert_string_equal(text_of(&before, &after, ROOMY),
                        "No element has changed\nNote: \"one\\nline\" did not answer\n");
    outline_release(&before);
    outline_release(&after);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaves_out_what_says_nothing),
        cmocka_unit_test(drops_places_first_and_then_the_least_telling),
        cmocka_unit_test(tells_what_has_gone_come_and_changed),
        cmocka_unit_test(a_silent_program_has_not_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
