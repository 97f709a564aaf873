#include "bench/coding.h"

#include <stdlib.h>
#include <unistd.h>

#include "codec/files/picture_files.h"
#include "codec/png_writer.h"
#include "lib/engine_choice.h"

struct engine *open_cpu(int threads)
{
    struct engine *engine;
    must(engine_open_cpu(&engine, CPU_BEST, threads, &bench_error));
    return engine;
}

void insist_same_pixels(const struct pixels *a, const struct pixels *b)
{
    insist(pixels_same_size(a, b), "a picture has the wrong size");
    uint32_t differences = 0;
    for (int y = 0; y < a->height; y++) {
        const uint32_t *ours = pixels_row(a, y), *theirs = pixels_row(b, y);
        for (int x = 0; x < a->width; x++)
            differences |= pixel_clean(ours[x], a->order) ^ pixel_clean(theirs[x], b->order);
    }
    insist(differences == 0, "a picture has wrong pixels");
}

void insist_png_shows(const uint8_t *png, size_t size, const struct pixels *expected)
{
    struct pixels read;
    must(png_file_read(png, size, &read, &bench_error));
    insist_same_pixels(&read, expected);
    pixels_free(&read);
}

struct pixels scaled_on_cpu(const struct pixels *from, int width, int height)
{
    struct engine *engine = open_cpu(1);
    struct drawing drawing = {.from = *from};
    must(pixels_allocate(&drawing.to, width, height, &bench_error));
    must(engine->ops->draw(engine, &drawing, &bench_error));
    engine_close(engine);
    return drawing.to;
}

struct decoder *open_decoder(bool gzipped)
{
    struct decoder *decoder;
    struct message signature = message_signature();
    must(decoder_new(&decoder, &bench_error));
    if (!gzipped) {
        must(decoder_feed(decoder, signature.data, signature.size, &bench_error));
        return decoder;
    }
    struct gzipper *gzipper;
    struct bytes start = {0};
    must(gzipper_new(&gzipper, &bench_error));
    must(bytes_append(&start, gzip_header, sizeof gzip_header, &bench_error));
    must(gzip_message(gzipper, signature, &start, &bench_error));
    must(decoder_feed(decoder, start.data, start.size, &bench_error));
    bytes_free(&start);
    gzipper_free(gzipper);
    return decoder;
}

void insist_decodes_to(struct decoder *decoder, const uint8_t *data, size_t size,
                       const struct pixels *expected)
{
    struct decoded decoded;
    must(decoder_feed(decoder, data, size, &bench_error));
    must(decoder_next(decoder, &decoded, &bench_error));
    insist(decoder_picture(decoder), "a stream has no picture");
    insist_same_pixels(decoder_picture(decoder), expected);
}

static struct message code_key(struct stills *stills, int item)
{
    const struct engine_ops *ops = stills->engine->ops;
    struct coder_input input = {.pixels = stills->album->pictures[item], .key = true};
    if (!stills->coders) {
        stills->coders = allocate((size_t)stills->album->count * sizeof(struct coder *));
        must(gzipper_new(&stills->gzipper, &bench_error));
    }
    if (!stills->coders[item])
        must(ops->coder_new(stills->engine, &stills->coders[item], input.pixels.width,
                            input.pixels.height, 1, &bench_error));
    struct coded_tiles tiles;
    must(ops->coder_submit(stills->coders[item], &input, &bench_error));
    must(ops->coder_collect(stills->coders[item], &tiles, &bench_error));
    return message_key(&tiles, 0, input.pixels.width, input.pixels.height);
}

static struct message code_png(struct stills *stills, int item)
{
    struct bytes png;
    must(png_lend(stills->engine, &stills->album->pictures[item], 1, PNG_COLOURS_RGB, &png,
                  &bench_error));
    return (struct message){png.data, png.size, 0};
}

void stills_code(void *context, int item)
{
    struct stills *stills = context;
    const struct pixels *picture = &stills->album->pictures[item];
    struct message result =
        stills->form == AS_PNG ? code_png(stills, item) : code_key(stills, item);
    if (stills->form == AS_GZIPPED_RLE) {
        stills->out.size = 0;
        must(gzip_message(stills->gzipper, result, &stills->out, &bench_error));
        result = (struct message){stills->out.data, stills->out.size, 0};
    }
    stills->last_bytes = result.size;
    if (item < stills->checked)
        return;
    stills->checked++;
    stills->bytes += result.size;
    if (stills->form == AS_PNG) {
        insist_png_shows(result.data, result.size, picture);
        return;
    }
    struct decoder *decoder = open_decoder(stills->form == AS_GZIPPED_RLE);
    insist_decodes_to(decoder, result.data, result.size, picture);
    decoder_free(decoder);
}

void stills_release(struct stills *stills)
{
    for (int i = 0; stills->coders && i < stills->album->count; i++)
        stills->engine->ops->coder_free(stills->coders[i]);
    free(stills->coders);
    gzipper_free(stills->gzipper);
    bytes_free(&stills->out);
}

void bench_threads(void)
{
    int threads = min_int((int)sysconf(_SC_NPROCESSORS_ONLN), 8);
    struct album desktops = album_of_desktops(12);
    struct engine *many = open_cpu(threads), *one = open_cpu(1);
    for (int png = 0; png < 2; png++) {
        struct stills shared = {.engine = many, .album = &desktops, .form = png ? AS_PNG : AS_RLE};
        struct stills alone = {.engine = one, .album = &desktops, .form = shared.form};
        struct contender field[] = {{stills_code, &shared, 0}, {stills_code, &alone, 0}};
        race(field, 2, desktops.count, 5);
        report_speed(text("%s of the 4K desktop on %d cores", png ? "PNG" : "RLE", threads),
                     field[0].ms / desktops.count, "on one", field[1].ms / desktops.count,
                     threads == 8 ? 5.5 : 0, threads == 8 ? 7 : 0);
        stills_release(&shared);
        stills_release(&alone);
    }
    engine_close(many);
    engine_close(one);
    album_free(&desktops);
}
