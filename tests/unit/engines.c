#include "tests/unit/engines.h"

#include <stdlib.h>
#include <string.h>

#include "codec/files/picture_files.h"
#include "lib/engine_choice.h"

static struct engine *tested, *reference;

static int run_group(const char *name, enum engine_choice choice, const struct CMUnitTest *tests,
                     size_t count)
{
    struct engine *opened = NULL;
    struct error fallback;
    if (engine_open(&opened, choice, 0, 3, &fallback, &last_error) < 0)
        print_message("no %s engine: %s\n", name, last_error.text);
    tested = opened && strcmp(opened->name, name) == 0 ? opened : NULL;
    print_message("On the %s engine:\n", name);
    int failures = _cmocka_run_group_tests(name, tests, count, NULL, NULL);
    engine_close(opened);
    return failures + (choice == ENGINE_CUDA && !opened); /* it was asked for by name */
}

int run_group_on_engines(const struct CMUnitTest *tests, size_t count)
{
    if (engine_open_cpu(&reference, CPU_SCALAR, 1, &last_error) < 0)
        return 1;
    const char *asked = getenv("TEST_ENGINE");
    int failures = 0;
    if (asked && strcmp(asked, "cuda") == 0) {
        failures = run_group("cuda", ENGINE_CUDA, tests, count);
    } else {
        failures = run_group("scalar", ENGINE_SCALAR, tests, count);
        if (cpu_features() & CPU_AVX2)
            failures += run_group("avx2", ENGINE_AVX2, tests, count);
        if (cpu_features() & CPU_AVX512)
            failures += run_group("avx512", ENGINE_AVX512, tests, count);
        if (cpu_features() & CPU_NEON)
            failures += run_group("neon", ENGINE_NEON, tests, count);
    }
    engine_close(reference);
    return failures > 0;
}

struct engine *tested_engine(void)
{
    if (!tested)
        skip();
    return tested;
}

struct engine *reference_engine(void)
{
    return reference;
}

struct pixels engine_picture_of(struct engine *engine, const struct pixels *pixels)
{
    struct drawing copy = {.from = *pixels};
    OK(engine->ops->picture_new(engine, &copy.to, pixels->width, pixels->height, &last_error));
    OK(engine->ops->draw(engine, &copy, &last_error));
    return copy.to;
}

struct pixels host_picture_of(struct engine *engine, const struct pixels *picture)
{
    struct pixels host;
    OK(pixels_allocate(&host, picture->width, picture->height, &last_error));
    OK(engine->ops->read(engine, picture, &host, &last_error));
    return host;
}

void assert_engine_picture(struct engine *engine, const struct pixels *picture,
                           const struct pixels *expected)
{
    struct pixels host = host_picture_of(engine, picture);
    assert_same_pixels(&host, expected);
    pixels_free(&host);
}

void assert_png(const struct bytes *png, const struct pixels *expected)
{
    struct pixels read;
    OK(png_file_read(png->data, png->size, &read, &last_error));
    assert_same_pixels(&read, expected);
    pixels_free(&read);
}
