#include "server/commands/html.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "codec/gzip.h"

#define CHUNK_BYTES (1 << 18)

bool html_is_named(const char *path)
{
    return output_has_extension(path, "html") || output_has_extension(path, "htm");
}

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

int html_add(struct html *html, const uint8_t *gzipped, size_t size, struct error *err)
{
    int status = player_page_add(&html->page, gzipped, size, &html->text, err);
    return html->text.size > 0 ? flush(html, status, err) : status;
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
    struct isal_zstream stream;
    uint8_t level_memory[ISAL_DEF_LVL2_DEFAULT];
    uint8_t read[CHUNK_BYTES], gzipped[CHUNK_BYTES];
};

static void start_gzip(struct packing *packing)
{
    struct isal_zstream *stream = &packing->stream;
    isal_deflate_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = 2;
    stream->level_buf = packing->level_memory;
    stream->level_buf_size = sizeof packing->level_memory;
}

/* A size of 0 ends the gzip data. */
static int add_plain(struct html *html, struct packing *packing, int size, struct error *err)
{
    struct isal_zstream *stream = &packing->stream;
    stream->next_in = packing->read;
    stream->avail_in = (uint32_t)size;
    stream->end_of_stream = size == 0;
    int status = 0;
    while (status == 0 &&
           (size ? stream->avail_in > 0 : stream->internal_state.state != ZSTATE_END)) {
        stream->next_out = packing->gzipped;
        stream->avail_out = CHUNK_BYTES;
        if (isal_deflate(stream) != COMP_OK)
            return error_set(err, -EIO, "deflate failed on %d bytes", size);
        status = html_add(html, packing->gzipped, CHUNK_BYTES - stream->avail_out, err);
    }
    return status;
}

static int add_all(struct html *html, struct packing *packing, struct reel *reel, struct error *err)
{
    int size = reel_read(reel, packing->read, CHUNK_BYTES, err);
    bool gzipped = size > 0 && packing->read[0] == gzip_header[0];
    start_gzip(packing);
    for (; size >= 0; size = reel_read(reel, packing->read, CHUNK_BYTES, err)) {
        int status = gzipped ? html_add(html, packing->read, (size_t)size, err)
                             : add_plain(html, packing, size, err);
        if (status < 0 || size == 0)
            return status;
    }
    return size;
}

int html_write(struct reel *reel, struct output *output, struct error *err)
{
    struct html html = {.output = output};
    struct packing *packing = malloc(sizeof *packing);
    if (!packing)
        return error_no_memory(err);
    int status = html_begin(&html, err);
    if (status == 0)
        status = add_all(&html, packing, reel, err);
    if (status == 0)
        status = html_end(&html, err);
    free(packing);
    html_release(&html);
    return status;
}
