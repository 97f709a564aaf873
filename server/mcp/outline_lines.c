#include "server/mcp/outline_lines.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "server/api/text.h"

#define NOTE_MAX_CHARACTERS 200

/* From the fullest to the tersest. */
static const struct detail {
    bool has_places;
    int characters; /* of a name or a text */
} details[] = {{true, ELEMENT_TEXT_MAX_CHARACTERS}, {false, 2000}, {false, 400}, {false, 100}};

struct writer {
    struct bytes *out;
    struct detail detail;
    int least_importance;
    bool has_failed;
};

static void put_bytes(struct writer *writer, const char *text, size_t size)
{
    writer->has_failed |= bytes_append(writer->out, text, size, &(struct error){0}) < 0;
}

/* For short pieces of our own. */
__attribute__((format(printf, 2, 3))) static void put(struct writer *writer, const char *format,
                                                      ...)
{
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_bytes(writer, text, strlen(text));
}

/* Outside text can neither end its line nor, if it is quoted, its quotes. */
static void put_outside(struct writer *writer, const char *text, int characters, bool is_quoted)
{
    put_bytes(writer, "\"", is_quoted);
    for (; *text && ((*text & 0xc0) == 0x80 || characters-- > 0); text++) {
        if (*text == '\n' || *text == '\t')
            put(writer, "\\%c", *text == '\n' ? 'n' : 't');
        else if (is_quoted && (*text == '"' || *text == '\\'))
            put(writer, "\\%c", *text);
        else
            put_bytes(writer, (unsigned char)*text < ' ' ? " " : text, 1);
    }
    put(writer, "%s%s", is_quoted ? "\"" : "", *text ? "..." : "");
}

bool outline_reads_alike(const char *one, const char *other)
{
    struct span a = span_trimmed(one), b = span_trimmed(other);
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

uint64_t outline_told_states(const struct element *element)
{
    uint64_t told = STATE_BIT(STATE_CHECKED) | STATE_BIT(STATE_EXPANDED) |
                    STATE_BIT(STATE_FOCUSED) | STATE_BIT(STATE_MODAL) | STATE_BIT(STATE_PRESSED) |
                    STATE_BIT(STATE_SELECTED) | STATE_BIT(STATE_INDETERMINATE) |
                    STATE_BIT(STATE_ENABLED);
    return element->states & (told | (element->parent < 0 ? STATE_BIT(STATE_ACTIVE) : 0));
}

static void put_states(struct writer *writer, const struct element *element)
{
    uint64_t states = outline_told_states(element) ^ STATE_BIT(STATE_ENABLED);
    for (int state = 0; state < STATE_COUNT; state++) {
        if (states & STATE_BIT(state))
            put(writer, " %s", state == STATE_ENABLED ? "disabled" : element_state_name(state));
    }
}

static void put_entry(struct writer *writer, const struct outline_entry *entry)
{
    const struct element *element = entry->element;
    int characters = writer->detail.characters;
    if (element->name[0]) {
        put(writer, " ");
        put_outside(writer, element->name, characters, true);
    }
    put(writer, " %s", element->ref);
    bool is_emptied = entry->mark == '~' && element_is(element, STATE_EDITABLE) &&
                      strcmp(element->role, "password text") != 0;
    if ((element->text[0] ? !outline_reads_alike(element->name, element->text) : is_emptied) &&
        (entry->mark != '-' || !element->name[0])) {
        put(writer, "=");
        put_outside(writer, element->text, characters, true);
    }
    if (entry->mark == '-')
        return;
    struct rect place = entry->place;
    if (writer->detail.has_places && !rect_is_empty(place))
        put(writer, " @%d,%d", place.x + place.width / 2, place.y + place.height / 2);
    put_states(writer, element);
    if (entry->first_cell) {
        put(writer, " with cells ");
        put_outside(writer, entry->first_cell->name, characters, true);
        put(writer, " to ");
        put_outside(writer, entry->last_cell->name, characters, true);
    }
}

static bool shares_line(const struct outline_entry *last, const struct outline_entry *entry)
{
    bool is_new_row =
        strcmp(entry->element->role, "table cell") == 0 && last && last->place.y != entry->place.y;
    return last && last->mark == entry->mark && last->depth == entry->depth &&
           strcmp(last->element->role, entry->element->role) == 0 && !is_new_row &&
           entry->element->parent >= 0;
}

static void put_entries(struct writer *writer, const struct outline_entry *entries, int count)
{
    const struct outline_entry *last = NULL;
    int left_out = 0;
    for (const struct outline_entry *entry = entries; entry < entries + count; entry++) {
        if (entry->importance < writer->least_importance) {
            left_out++;
            continue;
        }
        if (shares_line(last, entry))
            put(writer, ",");
        else
            put(writer, "%s%.1s%*s%s", last ? "\n" : "", &entry->mark,
                min_int(entry->depth, 16) + (entry->mark != 0), "", entry->element->role);
        put_entry(writer, entry);
        last = entry;
    }
    put_bytes(writer, "\n", last != NULL);
    if (left_out)
        put(writer, "%d more are left out: ask by role, name or text, or crop\n", left_out);
}

static size_t size_of_entries(struct writer *writer, const struct outline_entry *entries, int count)
{
    size_t start = writer->out->size;
    put_entries(writer, entries, count);
    size_t size = writer->out->size - start;
    writer->out->size = start;
    return size;
}

static void fit(struct writer *writer, const struct outline_entry *entries, int count,
                size_t max_bytes)
{
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        writer->detail = details[i];
        /* Numbers take more tokens than words do. */
        if (size_of_entries(writer, entries, count) <= (i ? max_bytes : max_bytes / 3 * 2))
            return;
    }
    for (int too_low = 0, enough = INT_MAX; too_low + 1 < enough;) {
        writer->least_importance = too_low + (enough - too_low) / 2;
        if (size_of_entries(writer, entries, count) <= max_bytes)
            enough = writer->least_importance;
        else
            too_low = writer->least_importance;
        writer->least_importance = enough;
    }
}

static void put_remarks(struct writer *writer, const char *remark, const struct element_tree *tree)
{
    if (*remark)
        put(writer, "%s\n", remark);
    for (int i = 0; i < tree->note_count; i++) {
        put(writer, "Note: ");
        put_outside(writer, tree->notes[i].text, NOTE_MAX_CHARACTERS, false);
        put(writer, "\n");
    }
}

int outline_write_lines(const struct outline_entry *entries, int count, const char *remark,
                        const struct element_tree *tree, size_t max_bytes, struct bytes *out,
                        struct error *err)
{
    struct writer writer = {out};
    size_t start = out->size;
    put_remarks(&writer, remark, tree);
    size_t remark_bytes = out->size - start;
    out->size = start;
    fit(&writer, entries, count, max_bytes > remark_bytes ? max_bytes - remark_bytes : 0);
    put_entries(&writer, entries, count);
    put_remarks(&writer, remark, tree);
    return writer.has_failed ? error_no_memory(err) : 0;
}
