#include "server/api/names.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>
#include <wchar.h>

#include "base/portable.h"
#include "server/api/text.h"

#define QUOTED_MAX_BYTES 48

static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static bool is_among(wchar_t character, const wchar_t *list)
{
    return character && wcschr(list, character);
}

/* What a keyboard has in its place. Case folding alone would leave the dot of a Turkish İ. */
static int32_t keyboard_form(int32_t character, void *context)
{
    (void)context;
    if (is_among(character, L"\t\n\v\f\r\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000\ufffc"))
        return ' ';
    if (is_among(character, L"\u2010\u2011\u2012\u2013\u2014\u2212"))
        return '-';
    if (is_among(character, L"\u2018\u2019"))
        return '\'';
    if (is_among(character, L"\u201c\u201d\u201e"))
        return '"';
    return utf8proc_tolower(character);
}

/* Case-folded, composed and trimmed, without invisible characters, and with one space for each run
 * of them. For the caller to free. NULL if it is not UTF-8. */
static wchar_t *plain_text(const char *text)
{
    uint8_t *folded;
    ssize_t size = utf8proc_map_custom((const uint8_t *)text, 0, &folded,
                                       UTF8PROC_NULLTERM | UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE |
                                           UTF8PROC_IGNORE,
                                       keyboard_form, NULL);
    if (size < 0)
        return NULL;
    /* An ellipsis has three bytes, so there is room for its dots. */
    wchar_t *plain = calloc((size_t)size + 1, sizeof *plain), *end = plain;
    for (ssize_t at = 0; plain && at < size;) {
        int32_t character;
        at += utf8proc_iterate(folded + at, size - at, &character);
        if (character == L'\u2026')
            end = wcpcpy(end, L"...");
        else if (character != ' ' || (end != plain && end[-1] != ' '))
            *end++ = character;
    }
    if (end != plain && end[-1] == ' ')
        end[-1] = L'\0';
    free(folded);
    return plain;
}

/* Whether no more is left than what ends a label or a menu item. */
static bool is_ending(const wchar_t *rest)
{
    const wchar_t *mark = rest + (rest[0] == ' ');
    return !rest[0] || wcscmp(mark, L"...") == 0 || wcscmp(mark, L":") == 0;
}

static bool is_digit(wchar_t character)
{
    return character >= '0' && character <= '9';
}

/* Scripts from Thai on may have no spaces between their words. */
static bool is_in_word(wchar_t character)
{
    if (character < 0x80)
        return isalnum(character);
    return character >= 0xc0 && character < 0xe00 && !is_among(character, L"\u00d7\u00f7");
}

/* Whether a word goes on from `inside` to `next` and `beyond`. A number is one word. */
static bool continues_word(wchar_t inside, wchar_t next, wchar_t beyond)
{
    return (is_in_word(inside) && is_in_word(next)) ||
           (is_digit(inside) && is_among(next, L".,") && is_digit(beyond));
}

static enum likeness find_inside(const wchar_t *typed, const wchar_t *shown)
{
    enum likeness best = LIKE_NOT;
    size_t length = wcslen(typed);
    for (const wchar_t *at = shown; length && (at = wcsstr(at, typed)); at++) {
        wchar_t before = at - shown >= 1 ? at[-1] : 0, two_before = at - shown >= 2 ? at[-2] : 0;
        wchar_t after = at[length], two_after = after ? at[length + 1] : 0;
        bool has_sign = is_digit(at[0]) && before == '-' && !is_in_word(two_before);
        if (!has_sign && !continues_word(at[0], before, two_before) &&
            !continues_word(at[length - 1], after, two_after))
            return LIKE_WORDS;
        best = LIKE_PART;
    }
    return best;
}

static enum likeness plain_likeness(const wchar_t *typed, const wchar_t *shown)
{
    size_t common = 0;
    while (typed[common] && typed[common] == shown[common])
        common++;
    if (common && is_ending(typed + common) && is_ending(shown + common))
        return LIKE_READ_ALIKE;
    return find_inside(typed, shown);
}

enum likeness text_likeness(const char *typed, const char *shown)
{
    struct span a = span_trimmed(typed), b = span_trimmed(shown);
    if (a.length == b.length && memcmp(a.start, b.start, a.length) == 0)
        return LIKE_SPELT_ALIKE;
    wchar_t *plain_typed = plain_text(typed), *plain_shown = plain_text(shown);
    enum likeness likeness =
        plain_typed && plain_shown ? plain_likeness(plain_typed, plain_shown) : LIKE_NOT;
    free(plain_typed);
    free(plain_shown);
    return likeness;
}

bool text_is_part_of(const char *typed, const char *shown)
{
    if (strstr(shown, typed))
        return true;
    char *part = (char *)utf8proc_NFC((const uint8_t *)typed);
    char *whole = (char *)utf8proc_NFC((const uint8_t *)shown);
    bool is_part = part && whole && strstr(whole, part);
    free(part);
    free(whole);
    return is_part;
}

int text_distance(const char *typed, const char *shown)
{
    enum likeness likeness = text_likeness(typed, shown);
    if (likeness <= LIKE_READ_ALIKE)
        return 0;
    struct span a = span_trimmed(typed), b = span_trimmed(shown);
    a.length = a.length < TYPO_MAX_LENGTH ? a.length : TYPO_MAX_LENGTH;
    b.length = b.length < TYPO_MAX_LENGTH ? b.length : TYPO_MAX_LENGTH;
    /* In hundredths of the longer, or any short text would be near any other. */
    int distance =
        1 + 100 * span_count_typos(a, b) / max_int(max_int((int)a.length, (int)b.length), 1);
    return likeness == LIKE_NOT ? distance : 1 + distance / (likeness == LIKE_WORDS ? 4 : 2);
}

static bool is_same_role(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " _-");
        b += strspn(b, " _-");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

bool role_matches(const char *typed, const char *role)
{
    /* The web's names, and that which AT-SPI has given to a push button since 2.53. */
    static const struct {
        const char *typed, *role;
    } aliases[] = {
        {"button", "push button"}, {"button", "toggle button"}, {"button", "push button menu"},
        {"textbox", "text"},       {"textbox", "entry"},        {"textbox", "password text"},
        {"tab", "page tab"},       {"cell", "table cell"},      {"radio", "radio button"},
    };
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (is_same_role(typed, aliases[i].typed) && strcmp(role, aliases[i].role) == 0)
            return true;
    }
    return is_same_role(typed, role);
}

void text_append_quoted(char *text, size_t capacity, const char *quoted)
{
    struct span whole = span_trimmed(quoted);
    size_t length = whole.length < QUOTED_MAX_BYTES ? whole.length : QUOTED_MAX_BYTES;
    while (length > 0 && is_continuation(whole.start[length]))
        length--;
    char line[QUOTED_MAX_BYTES];
    for (size_t i = 0; i < length; i++)
        line[i] = iscntrl((unsigned char)whole.start[i]) ? ' ' : whole.start[i];
    text_append(text, capacity, "\"%.*s\"%s", (int)length, line,
                length < whole.length ? "..." : "");
}
