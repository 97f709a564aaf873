#include "tests/unit/samples.h"

#include <stdlib.h>

#include "codec/rules/colour.h"

_Thread_local struct error last_error;

int check_status(int status, const char *call, const char *file, int line)
{
    if (status < 0)
        fail_msg("%s:%d: %s: %s", file, line, call, last_error.text);
    return status;
}

uint32_t random_bits(void)
{
    static uint64_t state;
    if (state == 0) {
        const char *given = getenv("TEST_SEED");
        state = given ? strtoull(given, NULL, 10) : 1;
        print_message("TEST_SEED=%llu\n", (unsigned long long)state);
    }
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

int random_between(int lowest, int highest)
{
    return lowest + (int)(random_bits() % (uint32_t)(highest - lowest + 1));
}

int random_side(void)
{
    static const int edges[] = {1, 2, 8, 16, 32, 64, 96, 128, 192, 256};
    return max_int(edges[random_bits() % COUNT_OF(edges)] + random_between(-1, 1), 1);
}

struct rect random_part(int width, int height)
{
    struct rect part = {random_between(0, width - 1), random_between(0, height - 1), 0, 0};
    part.width = random_between(1, width - part.x);
    part.height = random_between(1, height - part.y);
    return part;
}

uint32_t pixel_at(const struct pixels *pixels, int x, int y)
{
    return pixel_clean(pixels_row(pixels, y)[x], pixels->order);
}

void set_pixel(const struct pixels *pixels, int x, int y, uint32_t colour)
{
    pixels_row(pixels, y)[x] = pixel_clean(colour, pixels->order) | random_bits() << 24;
}

static uint32_t scramble(uint32_t value)
{
    value = (value ^ value >> 16) * 0x7feb352dU;
    value = (value ^ value >> 15) * 0x846ca68bU;
    return value ^ value >> 16;
}

/* Lines of 8x14 glyphs, out of 40, in four shades. */
static uint32_t text_pixel(uint32_t seed, int x, int y)
{
    uint32_t glyph = scramble(seed + (uint32_t)(y / 14 * 4099 + x / 8)) % 48;
    uint32_t dots = scramble(glyph * 128 + (uint32_t)(y % 14 * 8 + x % 8));
    bool inked = glyph < 40 && y % 14 < 10 && x % 8 < 7 && dots % 3 == 0;
    return inked ? scramble(seed + (dots >> 30)) : seed;
}

static uint32_t content_pixel(enum content content, uint32_t seed, int x, int y)
{
    switch (content) {
    case CONTENT_FLAT:
        return seed;
    case CONTENT_FEW_COLOURS:
        return scramble(seed + random_bits() % 8 / 3);
    case CONTENT_TEXT:
        return text_pixel(seed, x, y);
    case CONTENT_PHOTO:
        return seed + pixel_of((x + y) / 2 & 0xff, y & 0xff, x & 0xff) + (random_bits() & 0x030303);
    default:
        return random_bits();
    }
}

static void paint_plain(const struct pixels *pixels, struct rect part, enum content content)
{
    uint32_t seed = random_bits() % 4 ? random_bits() : 0;
    for (int y = part.y; y < part.y + part.height; y++) {
        for (int x = part.x; x < part.x + part.width; x++)
            set_pixel(pixels, x, y, content_pixel(content, seed, x, y));
    }
}

void paint(const struct pixels *pixels, struct rect part, enum content content)
{
    paint_plain(pixels, part, content == CONTENT_PATCHWORK ? CONTENT_TEXT : content);
    for (int patch = 0; content == CONTENT_PATCHWORK && patch < 10; patch++)
        paint_plain(pixels, rect_moved(random_part(part.width, part.height), part.x, part.y),
                    patch % CONTENT_PATCHWORK);
}

void copy_part(const struct pixels *to, struct rect part, const struct pixels *from, int x, int y)
{
    for (int row = 0; row < part.height; row++) {
        for (int column = 0; column < part.width; column++)
            set_pixel(to, part.x + column, part.y + row, pixel_at(from, x + column, y + row));
    }
}

static struct sample sample_allocate(int width, int height)
{
    ptrdiff_t pitch_bytes = (ptrdiff_t)4 * (width + (random_bits() % 2 ? random_between(1, 9) : 0));
    ptrdiff_t last_row_at = pitch_bytes * (height - 1);
    uint8_t *memory = malloc((size_t)last_row_at + (size_t)4 * (size_t)width);
    assert_non_null(memory);
    bool bottom_up = random_bits() % 4 == 0;
    struct pixels pixels = {.data = bottom_up ? memory + last_row_at : memory,
                            .pitch_bytes = bottom_up ? -pitch_bytes : pitch_bytes,
                            .width = width,
                            .height = height,
                            .order = random_bits() % 3 ? PIXELS_BGRX : PIXELS_RGBX};
    return (struct sample){pixels, memory};
}

struct sample sample_new(int width, int height, enum content content)
{
    struct sample sample = sample_allocate(width, height);
    paint(&sample.pixels, pixels_bounds(&sample.pixels), content);
    return sample;
}

struct sample sample_of(const struct pixels *pixels)
{
    struct sample sample = sample_allocate(pixels->width, pixels->height);
    copy_part(&sample.pixels, pixels_bounds(pixels), pixels, 0, 0);
    return sample;
}

void sample_free(struct sample *sample)
{
    free(sample->memory);
}

void assert_same_pixels(const struct pixels *actual, const struct pixels *expected)
{
    assert_int_equal(actual->width, expected->width);
    assert_int_equal(actual->height, expected->height);
    for (int y = 0; y < actual->height; y++) {
        for (int x = 0; x < actual->width; x++) {
            if (pixels_row(actual, y)[x] != pixel_at(expected, x, y))
                fail_msg("pixel %d,%d of %dx%d is %06x, not %06x", x, y, actual->width,
                         actual->height, pixels_row(actual, y)[x], pixel_at(expected, x, y));
        }
    }
}
