/* The pictures to measure on. docs/performance.md describes the folder. */
#pragma once

#include "base/pixels.h"

#define SCENE_WIDTH 1920
#define SCENE_HEIGHT 1080
#define SCENE_COUNT 4

extern const char *const scene_names[SCENE_COUNT];

/* BGRX with no padding, in one block of memory. */
struct album {
    int count;
    struct pixels *pictures;
    uint8_t *memory;
    size_t bytes;
};

/* Takes the folder and the sections from the command line. */
void corpus_choose(int argc, char **argv);

bool corpus_has(const char *path);

struct album album_new(int count, int width, int height);
struct album album_of_files(const char *pattern);
struct album album_of_scene(const char *name);
struct album album_of_noise(int count, int width, int height);

/* Several copies of desktop-4k.png, so that they can take turns. */
struct album album_of_desktops(int count);
void album_free(struct album *album);

size_t picture_bytes(const struct pixels *picture);

/* Turns a time for the whole album into one for 1920x1080 pixels. */
double per_1080p(const struct album *album, double ms);

/* Fills `to` from `from`, starting at x, y there, and wrapping around. */
void copy_wrapped(struct pixels to, const struct pixels *from, int x, int y);
