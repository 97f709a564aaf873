#include "server/formats/html.h"

#include <stdlib.h>
#include <unistd.h>

#include "codec/page_reader.h"
#include "codec/zstd_coder.h"

#define CHUNK_BYTES (1 << 18)

static int flush(struct html *html, int status, struct error *err)
{
    if (status == 0)
        status = output_write(html->output, html->text.data, html->text.size, err);
    html->text.size = 0;
    return status;
}

int html_begin(struct html *html, struct error *err)
{
    return flush(html, player_page_begin(&html->text, err), err);
}

/* So that a page whose writer is killed has its last message too. */
static void write_pending(const struct html *html)
{
    const struct output_file *output = html->output;
    uint8_t digits[4];
    size_t count = player_page_pending(&html->page, digits);
    /* If this fails, so does the next write to the same place. */
    if (count > 0 && output->created[0])
        (void)!pwrite(output->fd, digits, count, lseek(output->fd, 0, SEEK_CUR));
}

int html_add(struct html *html, const uint8_t *packed, size_t size, struct error *err)
{
    int status = player_page_add(&html->page, packed, size, &html->text, err);
    status = flush(html, status, err);
    if (status == 0)
        write_pending(html);
    return status;
}

int html_end(struct html *html, struct error *err)
{
    return flush(html, player_page_end(&html->page, &html->text, err), err);
}

void html_release(struct html *html)
{
    bytes_free(&html->text);
}

struct packing {
    ZSTD_CCtx *coder;
    struct bytes coded;
    struct page_reader page;
    uint8_t read[CHUNK_BYTES];
};

/* A size of 0 ends the frame. */
static int add_plain(struct html *html, struct packing *packing, int size, struct error *err)
{
    struct message piece = {.data = packing->read, .size = (size_t)size};
    packing->coded.size = 0;
    int status =
        zstd_code(packing->coder, piece, size ? ZSTD_e_flush : ZSTD_e_end, &packing->coded, err);
    return status < 0 ? status : html_add(html, packing->coded.data, packing->coded.size, err);
}

/* As recording_reader_read, but of a page it gives the recording. */
static int read_recording(struct packing *packing, struct recording_reader *reader,
                          struct error *err)
{
    for (;;) {
        int size = recording_reader_read(reader, packing->read, CHUNK_BYTES, err);
        if (size <= 0)
            return size;
        size = (int)page_reader_convert(&packing->page, packing->read, (size_t)size);
        if (size > 0)
            return size;
    }
}

static int add_all(struct html *html, struct packing *packing, struct recording_reader *reader,
                   struct error *err)
{
    int size = read_recording(packing, reader, err);
    bool is_plain = size > 0 && packing->read[0] == MESSAGE_SIGNATURE;
    for (; size >= 0; size = read_recording(packing, reader, err)) {
        int status = is_plain ? add_plain(html, packing, size, err)
                              : html_add(html, packing->read, (size_t)size, err);
        if (status < 0 || size == 0)
            return status;
    }
    return size;
}

int html_write(struct recording_reader *reader, struct output_file *output, struct error *err)
{
    struct html html = {.output = output};
    struct packing *packing = calloc(1, sizeof *packing);
    if (!packing)
        return error_no_memory(err);
    packing->coder = zstd_coder_new();
    int status = packing->coder ? html_begin(&html, err) : error_no_memory(err);
    if (status == 0)
        status = add_all(&html, packing, reader, err);
    /* An open element may be all that shows a cut. */
    if (status == 0 && !page_reader_is_cut(&packing->page))
        status = html_end(&html, err);
    ZSTD_freeCCtx(packing->coder);
    bytes_free(&packing->coded);
    free(packing);
    html_release(&html);
    return status;
}
