#include "server/formats/player_page.h"

#include <resolv.h>
#include <stdbool.h>
#include <string.h>

#include "codec/page_reader.h"

/* www/pages/packing.js writes and reads the same. */
#define ELEMENT_END PAGE_ELEMENT_END "\n"

/* A browser's strings have a limit, which a long recording would pass in one element. */
#define ELEMENT_GROUPS ((size_t)1 << 18)

/* www/standalone/page.html with all that it needs, from mk/assets.mk. */
extern const unsigned char player_template[];

static int append_text(struct bytes *out, const char *text, struct error *err)
{
    return bytes_append(out, text, strlen(text), err);
}

int player_page_begin(struct bytes *out, struct error *err)
{
    int status = append_text(out, (const char *)player_template, err);
    return status < 0 ? status : append_text(out, PAGE_ELEMENT_START, err);
}

static int append_groups(struct player_page *page, const uint8_t *data, size_t groups,
                         struct bytes *out, struct error *err)
{
    while (groups > 0) {
        bool full = page->element_groups == ELEMENT_GROUPS;
        int status = full ? append_text(out, ELEMENT_END PAGE_ELEMENT_START, err) : 0;
        page->element_groups %= ELEMENT_GROUPS;
        size_t room = ELEMENT_GROUPS - page->element_groups, count = groups < room ? groups : room;
        if (status == 0)
            status = bytes_reserve(out, 4 * count + 1, err);
        if (status < 0)
            return status;
        b64_ntop(data, 3 * count, (char *)out->data + out->size, 4 * count + 1);
        out->size += 4 * count;
        page->element_groups += count;
        data += 3 * count;
        groups -= count;
    }
    return 0;
}

int player_page_add(struct player_page *page, const uint8_t *packed, size_t size, struct bytes *out,
                    struct error *err)
{
    for (; page->group_bytes < 3 && size > 0; size--)
        page->group[page->group_bytes++] = *packed++;
    if (page->group_bytes < 3)
        return 0;
    int status = append_groups(page, page->group, 1, out, err);
    page->group_bytes = size % 3;
    memcpy(page->group, packed + size - size % 3, size % 3);
    return status < 0 ? status : append_groups(page, packed, size / 3, out, err);
}

size_t player_page_pending(const struct player_page *page, uint8_t digits[4])
{
    char text[5] = "";
    b64_ntop(page->group, page->group_bytes, text, sizeof text);
    memcpy(digits, text, 4);
    return page->group_bytes > 0 ? page->group_bytes + 1 : 0;
}

int player_page_end(struct player_page *page, struct bytes *out, struct error *err)
{
    if (page->group_bytes > 0) {
        size_t lacking = 3 - page->group_bytes;
        memset(page->group + page->group_bytes, 0, lacking);
        int status = append_groups(page, page->group, 1, out, err);
        if (status < 0)
            return status;
        memset(out->data + out->size - lacking, '=', lacking);
    }
    return append_text(out, ELEMENT_END, err);
}
