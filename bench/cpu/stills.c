/* Whole pictures, as RLE and as PNG, against general compressors and libpng. */
#include <isa-l/igzip_lib.h>
#include <libyuv.h>
#include <lz4.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "bench/cpu/fpnge.h"
#include "bench/cpu/sections.h"

struct peer {
    const struct album *album;
    size_t (*compress)(struct peer *peer, const struct pixels *picture);
    uint8_t *out, *rows; /* each as large as the album */
    size_t bytes;        /* of all the pictures */
    ZSTD_CCtx *zstd;
};

static struct peer peer_new(const struct album *album,
                            size_t (*compress)(struct peer *, const struct pixels *))
{
    return (struct peer){album, compress,         allocate(album->bytes), allocate(album->bytes),
                         0,     ZSTD_createCCtx()};
}

static void peer_free(struct peer *peer)
{
    free(peer->out);
    free(peer->rows);
    ZSTD_freeCCtx(peer->zstd);
}

static void peer_code(void *context, int item)
{
    struct peer *peer = context;
    size_t size = peer->compress(peer, &peer->album->pictures[item]);
    insist(size > 0 && size <= peer->album->bytes, "a peer failed");
    peer->bytes = (item ? peer->bytes : 0) + size;
}

static size_t with_lz4(struct peer *peer, const struct pixels *picture)
{
    return (size_t)LZ4_compress_default((const char *)picture->data, (char *)peer->out,
                                        (int)picture_bytes(picture), (int)peer->album->bytes);
}

static size_t with_zstd(struct peer *peer, const struct pixels *picture)
{
    return ZSTD_compressCCtx(peer->zstd, peer->out, peer->album->bytes, picture->data,
                             picture_bytes(picture), 1);
}

/* Unfiltered rows of RGB, packed by libyuv, in a zlib stream. */
static size_t with_isal(struct peer *peer, const struct pixels *picture)
{
    static uint8_t level_memory[ISAL_DEF_LVL1_DEFAULT];
    int row_bytes = 1 + 3 * picture->width;
    ARGBToRAW(picture->data, (int)picture->pitch_bytes, peer->rows + 1, row_bytes, picture->width,
              picture->height);
    for (int y = 0; y < picture->height; y++)
        peer->rows[y * row_bytes] = 0;
    struct isal_zstream stream;
    isal_deflate_stateless_init(&stream);
    stream.level = 1;
    stream.level_buf = level_memory;
    stream.level_buf_size = sizeof level_memory;
    stream.gzip_flag = IGZIP_ZLIB;
    stream.end_of_stream = 1;
    stream.next_in = peer->rows;
    stream.avail_in = (uint32_t)(row_bytes * picture->height);
    stream.next_out = peer->out;
    stream.avail_out = (uint32_t)peer->album->bytes;
    return isal_deflate_stateless(&stream) == COMP_OK ? stream.total_out : 0;
}

static void count_png_bytes(png_structp png, png_bytep data, size_t size)
{
    (void)data;
    *(size_t *)png_get_io_ptr(png) += size;
}

static size_t with_libpng(struct peer *peer, const struct pixels *picture)
{
    (void)peer;
    size_t size = 0;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &size, count_png_bytes, NULL);
    png_set_IHDR(png, info, (png_uint_32)picture->width, (png_uint_32)picture->height, 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    png_set_bgr(png);
    for (int y = 0; y < picture->height; y++)
        png_write_row(png, (png_const_bytep)pixels_row(picture, y));
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    return size;
}

static void race_rle(struct engine *engine, const char *name)
{
    struct album screens = album_of_files(text("%s/*.png", name));
    struct stills plain = {.engine = engine, .album = &screens, .form = AS_RLE};
    struct stills gzipped = {.engine = engine, .album = &screens, .form = AS_GZIPPED_RLE};
    struct peer lz4 = peer_new(&screens, with_lz4), zstd = peer_new(&screens, with_zstd);
    struct contender field[] = {{stills_code, &plain, 0},
                                {peer_code, &lz4, 0},
                                {stills_code, &gzipped, 0},
                                {peer_code, &zstd, 0}};
    race(field, COUNT_OF(field), screens.count, 21);
    report_speed(text("RLE of the %s, per 1080p", name), per_1080p(&screens, field[0].ms), "LZ4",
                 per_1080p(&screens, field[1].ms), 1.75, 2.5);
    report_size("its bytes", (double)plain.bytes, "LZ4", (double)lz4.bytes, 0, 0);
    report_speed("with gzip", per_1080p(&screens, field[2].ms), "zstd -1",
                 per_1080p(&screens, field[3].ms), 0, 1);
    report_size("its bytes", (double)gzipped.bytes, "zstd -1", (double)zstd.bytes, 0.75, 0);
    stills_release(&plain);
    stills_release(&gzipped);
    peer_free(&lz4);
    peer_free(&zstd);
    album_free(&screens);
}

void bench_rle(struct engine *engine)
{
    race_rle(engine, "screens");
    if (corpus_has("programs"))
        race_rle(engine, "programs");
}

static void race_fpnge(struct stills *ours)
{
    static const int levels[] = {4,
                                 1}; /* its default, which the targets are for, and its fastest */
    struct fpnge_peer peer;
    for (size_t i = 0; i < COUNT_OF(levels) && fpnge_peer_open(&peer, ours->album, levels[i]);
         i++) {
        struct contender field[] = {{stills_code, ours, 0}, {fpnge_peer_code, &peer, 0}};
        race(field, 2, ours->album->count, 21);
        report_speed("our time", per_1080p(ours->album, field[0].ms),
                     text("fpnge at level %d", levels[i]), per_1080p(ours->album, field[1].ms),
                     i ? 0 : 1.1, i ? 0 : 1.5);
        report_size("our bytes", (double)ours->bytes, "that", (double)peer.bytes, 1, 0);
        fpnge_peer_close(&peer);
    }
}

static double worst_against_libpng(struct stills *ours)
{
    double worst = 0;
    for (int i = 0; i < ours->album->count; i++) {
        stills_code(ours, i);
        worst = fmax(worst, (double)ours->last_bytes /
                                (double)with_libpng(NULL, &ours->album->pictures[i]));
    }
    return worst;
}

static void race_png(struct engine *engine, const char *name, double most_bytes)
{
    struct album album = album_of_files(text("%s/*.png", name));
    struct stills ours = {.engine = engine, .album = &album, .form = AS_PNG};
    struct peer isal = peer_new(&album, with_isal), libpng = peer_new(&album, with_libpng);
    struct contender field[] = {
        {stills_code, &ours, 0}, {peer_code, &isal, 0}, {peer_code, &libpng, 0}};
    race(field, 2, album.count, 21);
    race(&field[2], 1, album.count, 1);
    double ms = per_1080p(&album, field[0].ms);
    report_speed(text("PNG of the %s, per 1080p", name), ms, "libpng",
                 per_1080p(&album, field[2].ms), 30, 60);
    report_speed("the same", ms, "RGB packing and ISA-L", per_1080p(&album, field[1].ms), 1, 2);
    report_size("its bytes", (double)ours.bytes, "libpng", (double)libpng.bytes, most_bytes, 1);
    report("the same, at worst", "", worst_against_libpng(&ours), "x", NO_TARGET);
    report_size("its bytes", (double)ours.bytes, "ISA-L", (double)isal.bytes, 0, 0);
    race_fpnge(&ours);
    stills_release(&ours);
    peer_free(&isal);
    peer_free(&libpng);
    album_free(&album);
}

void bench_png(struct engine *engine)
{
    static const char *const kinds[] = {"screens",    "office",   "linux",
                                        "wallpapers", "programs", "photos"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (corpus_has(kinds[i]))
            race_png(engine, kinds[i], strcmp(kinds[i], "office") == 0 ? 1.25 : 1.08);
    }
}
