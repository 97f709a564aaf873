/* Usage: bench-cpu CORPUS [SECTION...] */
#include <stdio.h>

#include "bench/cpu/sections.h"
#include "lib/engine_choice.h"

static const struct {
    const char *name;
    void (*run)(struct engine *engine);
} sections[] = {
    {"extremes", bench_extremes}, /* first, as it measures memory */
    {"rle", bench_rle},           {"png", bench_png},         {"scenes", bench_scenes},
    {"motion", bench_motion},     {"scaling", bench_scaling}, {"analysis", bench_analysis},
    {"finding", bench_finding},
};

int main(int argc, char **argv)
{
    corpus_choose(argc, argv);
    struct engine *engine = open_cpu(1);
    printf("The %s engine, on one core.\n", engine->name);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (section(sections[i].name))
            sections[i].run(engine);
    }
    engine_close(engine);
    if (section("threads"))
        bench_threads();
    return 0;
}
