/* Seeded pictures for tests, and cmocka's headers. TEST_SEED=N repeats or varies a run. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/pixels.h"

/* The error of the last call in OK or elsewhere. */
extern _Thread_local struct error last_error;

#define OK(call) check_status(call, #call, __FILE__, __LINE__)
int check_status(int status, const char *call, const char *file, int line);

uint32_t random_bits(void);
int random_between(int lowest, int highest);

/* Sizes from 1 up, around the edges of vectors, bands and tiles. */
int random_side(void);
struct rect random_part(int width, int height);

enum content {
    CONTENT_NOISE,
    CONTENT_FLAT,
    CONTENT_FEW_COLOURS,
    CONTENT_TEXT,
    CONTENT_PHOTO,
    CONTENT_PATCHWORK, /* some of each */
    CONTENT_COUNT,
};

/* Host pixels with junk in the fourth byte. The memory ends with the pixels, for ASan to guard. */
struct sample {
    struct pixels pixels;
    void *memory;
};

/* In a random order, pitch and direction. */
struct sample sample_new(int width, int height, enum content content);
struct sample sample_of(const struct pixels *pixels);
void sample_free(struct sample *sample);

void paint(const struct pixels *pixels, struct rect part, enum content content);
uint32_t pixel_at(const struct pixels *pixels, int x, int y);
void set_pixel(const struct pixels *pixels, int x, int y, uint32_t colour);
void copy_part(const struct pixels *to, struct rect part, const struct pixels *from, int x, int y);

/* `actual` must be BGRX with zero in the fourth byte. */
void assert_same_pixels(const struct pixels *actual, const struct pixels *expected);
