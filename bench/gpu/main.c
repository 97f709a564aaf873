/* Usage: bench-gpu CORPUS [SECTION...] */
#include <stdio.h>

#include "bench/gpu/sections.h"
#include "lib/engine_choice.h"

_Thread_local struct tilecast_error library_error;

static const struct {
    const char *name;
    void (*run)(void);
} sections[] = {
    {"latency", bench_latency}, {"throughput", bench_throughput}, {"operations", bench_operations},
    {"threads", bench_threads}, {"opengl", bench_opengl},         {"finding", bench_finding},
};

int main(int argc, char **argv)
{
    corpus_choose(argc, argv);
    struct engine *engine;
    must(engine_open_cuda(&engine, 0, &bench_error));
    printf("The cuda engine, on %s.\n", engine->device);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (section(sections[i].name))
            sections[i].run();
    }
    engine_close(engine);
    return 0;
}
