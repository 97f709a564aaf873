/* Pictures that do not compress, and very large ones. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/cpu/sections.h"
#include "lib/engine_choice.h"

static const char *const form_names[] = {
    [AS_RLE] = "RLE", [AS_GZIPPED_RLE] = "gzipped RLE", [AS_PNG] = "PNG"};

static double resident_bytes(void)
{
    char line[128] = "", *second;
    malloc_trim(0);
    FILE *file = fopen("/proc/self/statm", "r");
    insist(file && fgets(line, sizeof line, file), "cannot read /proc/self/statm");
    fclose(file);
    strtol(line, &second, 10);
    return strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE);
}

/* What a stream and a PNG of the first picture keep in memory. */
static double bytes_per_pixel(const struct album *album)
{
    double before = resident_bytes();
    struct stills stills = {.engine = open_cpu(1), .album = album, .checked = 1};
    for (stills.form = AS_RLE; stills.form <= AS_PNG; stills.form++)
        stills_code(&stills, 0);
    double used = resident_bytes() - before;
    stills_release(&stills);
    engine_close(stills.engine);
    return used * 4 / (double)picture_bytes(album->pictures);
}

/* The same pixels, as one 8K picture and as sixteen of 1080p. */
static void bench_8k(struct engine *engine)
{
    struct album desktop = album_of_desktops(1), large = album_new(1, 7680, 4320);
    struct album small = album_new(16, SCENE_WIDTH, SCENE_HEIGHT);
    copy_wrapped(*large.pictures, desktop.pictures, 0, 0);
    for (int i = 0; i < small.count; i++)
        copy_wrapped(small.pictures[i], desktop.pictures, i % 4 * SCENE_WIDTH,
                     i / 4 * SCENE_HEIGHT);
    struct target target = {AT_MOST, 1.5, 1};
    double at_1080p = bytes_per_pixel(&small), at_8k = bytes_per_pixel(&large);
    report("8K against 1080p, memory per pixel", text("%.1f and %.1f bytes", at_8k, at_1080p),
           at_8k / at_1080p, "x", target);
    for (int form = AS_RLE; form <= AS_PNG; form += 2) {
        struct stills one = {.engine = engine, .album = &large, .form = form};
        struct stills many = {.engine = engine, .album = &small, .form = form};
        struct contender field[] = {{stills_code, &one, 0}, {stills_code, &many, 0}};
        race(&field[0], 1, large.count, 9);
        race(&field[1], 1, small.count, 9);
        report(text("8K against 1080p, %s time per pixel", form_names[form]),
               text("%.1f and %.1f ms for 8K of pixels", field[0].ms, field[1].ms),
               field[0].ms / field[1].ms, "x", target);
        stills_release(&one);
        stills_release(&many);
    }
    album_free(&small);
    album_free(&large);
    album_free(&desktop);
}

void bench_extremes(struct engine *engine)
{
    bench_8k(engine);
    struct album noise = album_of_noise(1, SCENE_WIDTH, SCENE_HEIGHT);
    for (int form = AS_RLE; form <= AS_PNG; form++) {
        struct stills stills = {.engine = engine, .album = &noise, .form = form};
        stills_code(&stills, 0);
        report_size(text("noise as %s", form_names[form]), (double)stills.bytes, "raw RGB",
                    (double)noise.bytes * 3 / 4, 1.02, 0);
        stills_release(&stills);
    }
    album_free(&noise);
}
