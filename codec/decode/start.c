#include "codec/decode/start.h"

#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "codec/message.h"

/* Room for a gzip header with a file's name, and for the Huffman tables of the first block. */
#define PROBE_BYTES 1024
#define GZIP_FLAGS_AT 3
#define GZIP_FLAG_EXTRA 4
#define STRIDE_BYTES 256

enum start_kind start_match(struct byte_reader bytes, const void *prefix, size_t size)
{
    size_t left = reader_left(&bytes);
    if (left > 0 && memcmp(bytes.at, prefix, left < size ? left : size) != 0)
        return START_NONE;
    return left < size ? START_PERHAPS : START_FOUND;
}

enum start_kind start_match_magic(struct byte_reader bytes, enum wrapping *wrapping)
{
    bool is_zstd = reader_left(&bytes) > 0 && *bytes.at == (uint8_t)ZSTD_MAGIC[0];
    const char *magic = is_zstd ? ZSTD_MAGIC : GZIP_MAGIC;
    *wrapping = is_zstd ? WRAPPING_ZSTD : WRAPPING_GZIP;
    return start_match(bytes, magic, strlen(magic));
}

static enum start_kind match_signature(struct byte_reader bytes)
{
    return start_match(bytes, message_signature().data, message_signature().size);
}

static enum start_kind match_gzip(struct byte_reader bytes)
{
    enum start_kind magic = start_match(bytes, GZIP_MAGIC, strlen(GZIP_MAGIC));
    size_t size = reader_left(&bytes) < PROBE_BYTES ? reader_left(&bytes) : PROBE_BYTES;
    if (magic != START_FOUND)
        return magic;
    /* By chance, an extra field would be so long as to leave the question open for a while. */
    if (size > GZIP_FLAGS_AT && bytes.at[GZIP_FLAGS_AT] & GZIP_FLAG_EXTRA)
        return START_NONE;
    uint8_t first[16];
    z_stream gzip = {.next_in = (uint8_t *)bytes.at,
                     .avail_in = (uInt)size,
                     .next_out = first,
                     .avail_out = (uInt)message_signature().size};
    if (inflateInit2(&gzip, GZIP_WINDOW_BITS) != Z_OK)
        return START_NONE;
    bool may_go_on = inflate(&gzip, Z_NO_FLUSH) == Z_OK && size < PROBE_BYTES;
    enum start_kind kind = match_signature((struct byte_reader){first, gzip.next_out});
    inflateEnd(&gzip);
    return kind == START_PERHAPS && !may_go_on ? START_NONE : kind;
}

/* Nothing comes of a block until it is whole. */
static enum start_kind match_zstd(struct byte_reader bytes)
{
    enum start_kind magic = start_match(bytes, ZSTD_MAGIC, strlen(ZSTD_MAGIC));
    ZSTD_DCtx *context = magic == START_FOUND ? ZSTD_createDCtx() : NULL;
    if (!context)
        return magic == START_PERHAPS ? magic : START_NONE;
    uint8_t first[16];
    size_t most = PROBE_BYTES + ZSTD_BLOCKSIZE_MAX;
    ZSTD_inBuffer input = {bytes.at, reader_left(&bytes) < most ? reader_left(&bytes) : most, 0};
    ZSTD_outBuffer output = {first, message_signature().size, 0};
    size_t result = ZSTD_decompressStream(context, &output, &input);
    ZSTD_freeDCtx(context);
    enum start_kind kind = match_signature((struct byte_reader){first, first + output.pos});
    bool may_go_on = result && !ZSTD_isError(result) && reader_left(&bytes) < most;
    return kind == START_PERHAPS && !may_go_on ? START_NONE : kind;
}

/* Every byte of a stream passes through this loop, which compilers turn into vector code. It reads
 * one byte past the stride. */
static bool stride_is_clear(const uint8_t *at)
{
    uint8_t hits = 0;
    for (int i = 0; i < STRIDE_BYTES; i++)
        hits |= ((at[i] == MESSAGE_SIGNATURE) & (at[i + 1] == 4)) |
                ((at[i] == (uint8_t)GZIP_MAGIC[0]) & (at[i + 1] == (uint8_t)GZIP_MAGIC[1])) |
                ((at[i] == (uint8_t)ZSTD_MAGIC[0]) & (at[i + 1] == (uint8_t)ZSTD_MAGIC[1]));
    return !hits;
}

static enum start_kind match_any(struct byte_reader bytes)
{
    if (*bytes.at == MESSAGE_SIGNATURE)
        return match_signature(bytes);
    if (*bytes.at == (uint8_t)ZSTD_MAGIC[0])
        return match_zstd(bytes);
    return *bytes.at == (uint8_t)GZIP_MAGIC[0] ? match_gzip(bytes) : START_NONE;
}

struct start start_find(struct byte_reader bytes, size_t from, size_t to)
{
    size_t size = reader_left(&bytes), end = to < size ? to : size;
    for (size_t stride = from; stride < end; stride += STRIDE_BYTES) {
        if (stride + STRIDE_BYTES < end && stride_is_clear(bytes.at + stride))
            continue;
        for (size_t at = stride; at < end && at < stride + STRIDE_BYTES; at++) {
            enum start_kind kind = match_any((struct byte_reader){bytes.at + at, bytes.end});
            if (kind != START_NONE)
                return (struct start){kind, at};
        }
    }
    return (struct start){START_NONE, end};
}

bool start_is_within_zstd(const uint8_t *earlier, const uint8_t *later)
{
    return *earlier == (uint8_t)ZSTD_MAGIC[0] && *later == MESSAGE_SIGNATURE &&
           later - earlier <= ZSTD_HEADS_BYTES;
}
