#include "codec/page_reader.h"

#define BYTE_ORDER_MARK_START 0xef

/* -1 for any other byte. */
static int base64_value(uint8_t byte)
{
    if (byte >= 'A' && byte <= 'Z')
        return byte - 'A';
    if (byte >= 'a' && byte <= 'z')
        return byte - 'a' + 26;
    if (byte >= '0' && byte <= '9')
        return byte - '0' + 52;
    return byte == '+' ? 62 : byte == '/' ? 63 : -1;
}

/* Whether the byte completes the tag, whose only < is its first byte. */
static bool completes(struct page_reader *reader, const char *tag, uint8_t byte)
{
    bool goes_on = byte == (uint8_t)tag[reader->matched_bytes];
    reader->matched_bytes = goes_on ? reader->matched_bytes + 1 : byte == '<';
    if (tag[reader->matched_bytes])
        return false;
    reader->matched_bytes = 0;
    return true;
}

static void take_markup(struct page_reader *reader, uint8_t byte)
{
    if (byte > 0 && byte < '\t') { /* no text has these, and every recording's start does */
        reader->place = PAGE_IN_OTHER_FILE;
    } else if (reader->place == PAGE_IN_BASE64 || reader->place == PAGE_AFTER_BASE64) {
        reader->bit_count = 0;
        reader->place =
            completes(reader, PAGE_ELEMENT_END, byte) ? PAGE_AFTER_ELEMENT : PAGE_AFTER_BASE64;
    } else if (completes(reader, PAGE_ELEMENT_START, byte)) {
        reader->place = PAGE_IN_BASE64;
    }
}

size_t page_reader_convert(struct page_reader *reader, uint8_t *data, size_t size)
{
    if (reader->place == PAGE_AT_START && size > 0)
        reader->place =
            *data == '<' || *data == BYTE_ORDER_MARK_START ? PAGE_BEFORE_ELEMENTS : PAGE_NONE;
    if (reader->place == PAGE_NONE)
        return size;
    size_t made = 0;
    for (size_t at = 0; at < size && reader->place != PAGE_IN_OTHER_FILE; at++) {
        int value = reader->place == PAGE_IN_BASE64 ? base64_value(data[at]) : -1;
        if (value < 0) {
            take_markup(reader, data[at]);
            continue;
        }
        reader->bits = reader->bits << 6 | (unsigned)value;
        reader->bit_count += 6;
        if (reader->bit_count >= 8) {
            reader->bit_count -= 8;
            data[made++] = (uint8_t)(reader->bits >> reader->bit_count);
        }
    }
    return made;
}

int page_reader_check(const struct page_reader *reader, struct error *err)
{
    if (reader->place == PAGE_BEFORE_ELEMENTS)
        return error_set(err, FAULT_CORRUPT,
                         "it is a page with no recording in it, or is cut short before that");
    if (reader->place == PAGE_IN_OTHER_FILE)
        return error_set(err, FAULT_CORRUPT,
                         "another kind of file follows the page, and is unread");
    return 0;
}

bool page_reader_is_cut(const struct page_reader *reader)
{
    return reader->place == PAGE_IN_BASE64 || reader->place == PAGE_AFTER_BASE64;
}
