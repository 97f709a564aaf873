#include "bench/corpus.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "bench/measure.h"
#include "codec/files/picture_files.h"

#define SCENE_FRAMES 120
#define READ_STEP_BYTES (1 << 20)

const char *const scene_names[SCENE_COUNT] = {"typing", "termscroll", "webscroll", "drag"};

static const char *folder;

void corpus_choose(int argc, char **argv)
{
    insist(argc > 1 && argv[1][0], "name the folder of pictures, as in: make bench CORPUS=FOLDER");
    folder = argv[1];
    choose_sections(argc - 2, argv + 2);
}

size_t picture_bytes(const struct pixels *picture)
{
    return (size_t)4 * (size_t)picture->width * (size_t)picture->height;
}

double per_1080p(const struct album *album, double ms)
{
    return ms * 4 * SCENE_WIDTH * SCENE_HEIGHT / (double)album->bytes;
}

void copy_wrapped(struct pixels to, const struct pixels *from, int x, int y)
{
    x = (x % from->width + from->width) % from->width;
    y = (y % from->height + from->height) % from->height;
    for (int row = 0; row < to.height; row++) {
        const uint32_t *source = pixels_row(from, (y + row) % from->height);
        for (int column = 0; column < to.width; column++)
            pixels_row(&to, row)[column] = source[(x + column) % from->width];
    }
}

/* Gives memory to pictures that have only their sizes. */
static struct album album_holding(struct pixels *pictures, int count)
{
    struct album album = {.count = count, .pictures = pictures};
    for (int i = 0; i < count; i++)
        album.bytes += picture_bytes(&pictures[i]);
    insist(posix_memalign((void **)&album.memory, 4096, album.bytes) == 0, "out of memory");
    uint8_t *at = album.memory;
    for (int i = 0; i < count; at += picture_bytes(&pictures[i++])) {
        pictures[i].data = at;
        pictures[i].pitch_bytes = (ptrdiff_t)4 * pictures[i].width;
    }
    return album;
}

struct album album_new(int count, int width, int height)
{
    struct pixels *pictures = allocate((size_t)count * sizeof *pictures);
    for (int i = 0; i < count; i++)
        pictures[i] = (struct pixels){.width = width, .height = height};
    return album_holding(pictures, count);
}

void album_free(struct album *album)
{
    free(album->memory);
    free(album->pictures);
}

static struct bytes read_file(const char *path)
{
    struct bytes bytes = {0};
    FILE *file = fopen(path, "rb");
    insist(file, text("cannot open %s", path));
    for (size_t size = 1; size > 0; bytes.size += size) {
        must(bytes_reserve(&bytes, READ_STEP_BYTES, &bench_error));
        size = fread(bytes.data + bytes.size, 1, READ_STEP_BYTES, file);
    }
    fclose(file);
    return bytes;
}

bool corpus_has(const char *path)
{
    return access(text("%s/%s", folder, path), F_OK) == 0;
}

struct album album_of_files(const char *pattern)
{
    glob_t paths;
    insist(glob(text("%s/%s", folder, pattern), 0, NULL, &paths) == 0,
           text("%s has no %s", folder, pattern));
    int count = (int)paths.gl_pathc;
    struct pixels *read = allocate((size_t)count * sizeof *read);
    struct pixels *packed = allocate((size_t)count * sizeof *packed);
    for (int i = 0; i < count; i++) {
        struct bytes file = read_file(paths.gl_pathv[i]);
        must(png_file_read(file.data, file.size, &read[i], &bench_error));
        packed[i] = read[i];
        bytes_free(&file);
    }
    struct album album = album_holding(packed, count);
    for (int i = 0; i < count; i++) {
        copy_wrapped(packed[i], &read[i], 0, 0);
        pixels_free(&read[i]);
    }
    free(read);
    globfree(&paths);
    return album;
}

struct album album_of_scene(const char *name)
{
    struct bytes file = read_file(text("%s/scenes/%s.bgr0.zst", folder, name));
    struct album album = album_new(SCENE_FRAMES, SCENE_WIDTH, SCENE_HEIGHT);
    insist(ZSTD_decompress(album.memory, album.bytes, file.data, file.size) == album.bytes,
           text("the scene %s is not %d frames of 1920x1080", name, SCENE_FRAMES));
    bytes_free(&file);
    return album;
}

struct album album_of_noise(int count, int width, int height)
{
    struct album album = album_new(count, width, height);
    unsigned short seed[3] = {1};
    for (size_t i = 0; i < album.bytes / 4; i++)
        ((uint32_t *)album.memory)[i] = (uint32_t)jrand48(seed);
    return album;
}

struct album album_of_desktops(int count)
{
    struct album one = album_of_files("desktop-4k.png");
    struct album album = album_new(count, one.pictures->width, one.pictures->height);
    for (int i = 0; i < count; i++)
        memcpy(album.pictures[i].data, one.memory, one.bytes);
    album_free(&one);
    return album;
}
