#include "server/api/names.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <wchar.h>
#include <xkbcommon/xkbcommon.h>

#include "base/portable.h"
#include "server/api/text.h"

#define QUOTED_MAX_BYTES 48
#define UNICODE_KEYSYMS 0x1000000

static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Steps past a character. Bytes that are not UTF-8 give some other one. */
static uint32_t take_character(const char **at)
{
    uint32_t first = (unsigned char)*(*at)++;
    int more = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : first >= 0xc0;
    uint32_t character = more ? first & (0x3fU >> more) : first;
    while (more-- > 0 && is_continuation(**at))
        character = character << 6 | (*(*at)++ & 0x3f);
    return character;
}

static bool is_among(uint32_t character, const wchar_t *list)
{
    return character && wcschr(list, (wchar_t)character);
}

/* What a keyboard has in its place, in lower case; or 0 if it is not seen at all. */
static uint32_t plain_form(uint32_t character)
{
    if (character < 0x80)
        return isspace((int)character) ? ' ' : (uint32_t)tolower((int)character);
    if (is_among(character, L"\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000\ufffc"))
        return ' ';
    if (is_among(character,
                 L"\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069\ufe0f\ufeff"))
        return 0;
    if (is_among(character, L"\u2010\u2011\u2012\u2013\u2014\u2212"))
        return '-';
    if (is_among(character, L"\u2018\u2019"))
        return '\'';
    if (is_among(character, L"\u201c\u201d\u201e"))
        return '"';
    /* Unlike towlower, this needs no locale. */
    uint32_t lower = xkb_keysym_to_utf32(
        xkb_keysym_to_lower(character < 0x100 ? character : UNICODE_KEYSYMS | character));
    return lower ? lower : character;
}

/* A text that is read one plain character at a time, with one space for each run of them. */
struct reader {
    const char *at;
    int dots_left; /* of an ellipsis */
};

/* 0 at the end. */
static uint32_t read_plain(struct reader *reader)
{
    if (reader->dots_left > 0) {
        reader->dots_left--;
        return '.';
    }
    bool has_space = false;
    for (const char *next = reader->at; *next; reader->at = next) {
        uint32_t character = plain_form(take_character(&next));
        has_space |= character == ' ';
        if (character == ' ' || character == 0)
            continue;
        if (has_space)
            return ' ';
        reader->at = next;
        reader->dots_left = character == L'\u2026' ? 2 : 0;
        return reader->dots_left ? '.' : character;
    }
    return 0;
}

static uint32_t peek(struct reader reader)
{
    return read_plain(&reader);
}

static struct reader reader_of(const char *text)
{
    struct reader reader = {text};
    if (peek(reader) == ' ')
        read_plain(&reader);
    return reader;
}

/* Steps both past what they have in common, and returns the last character of that, or 0. */
static uint32_t skip_common(struct reader *a, struct reader *b)
{
    uint32_t last = 0;
    for (uint32_t next; (next = peek(*a)) && next == peek(*b); last = next) {
        read_plain(a);
        read_plain(b);
    }
    return last;
}

/* Whether no more is left than what ends a label or a menu item. */
static bool is_ending(struct reader reader)
{
    char rest[6] = "";
    size_t length = 0;
    for (uint32_t next; length + 1 < sizeof rest && (next = read_plain(&reader));)
        rest[length++] = (char)(next < 0x80 ? next : '?');
    const char *mark = rest + (rest[0] == ' ');
    return !rest[0] || strcmp(mark, "...") == 0 || strcmp(mark, ":") == 0;
}

static bool is_digit(uint32_t character)
{
    return character >= '0' && character <= '9';
}

/* Scripts from Thai on may have no spaces between their words. */
static bool is_in_word(uint32_t character)
{
    if (character < 0x80)
        return isalnum((int)character);
    return character >= 0xc0 && character < 0xe00 && !is_among(character, L"\u00d7\u00f7");
}

/* Whether a word goes on from `inside` to `next` and `beyond`. A number is one word. */
static bool continues_word(uint32_t inside, uint32_t next, uint32_t beyond)
{
    return (is_in_word(inside) && is_in_word(next)) ||
           (is_digit(inside) && is_among(next, L".,") && is_digit(beyond));
}

static enum likeness find_inside(struct reader typed, struct reader shown)
{
    enum likeness best = LIKE_NOT;
    uint32_t first = peek(typed), before = 0, two_before = 0;
    for (uint32_t next = 1; first && next; two_before = before, before = next) {
        struct reader wanted = typed, rest = shown;
        next = read_plain(&shown);
        uint32_t last = next == first ? skip_common(&wanted, &rest) : 0;
        if (!last || peek(wanted))
            continue;
        uint32_t after = read_plain(&rest);
        bool has_sign = is_digit(first) && before == '-' && !is_in_word(two_before);
        if (!has_sign && !continues_word(first, before, two_before) &&
            !continues_word(last, after, peek(rest)))
            return LIKE_WORDS;
        best = LIKE_PART;
    }
    return best;
}

enum likeness text_likeness(const char *typed, const char *shown)
{
    struct span a = span_trimmed(typed), b = span_trimmed(shown);
    if (a.length == b.length && memcmp(a.start, b.start, a.length) == 0)
        return LIKE_SPELT_ALIKE;
    struct reader typed_rest = reader_of(typed), shown_rest = reader_of(shown);
    if (skip_common(&typed_rest, &shown_rest) && is_ending(typed_rest) && is_ending(shown_rest))
        return LIKE_READ_ALIKE;
    return find_inside(reader_of(typed), reader_of(shown));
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
