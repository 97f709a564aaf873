/* The operations on whole 4K pictures, on the GPU against one core. */
#include "bench/finding.h"
#include "bench/gpu/sections.h"
#include "bench/operations.h"
#include "lib/engine_choice.h"

#define COPIES 8

static void run_to_the_end(void *bench, int item)
{
    workbench_run(bench, item);
    must_cuda(cudaDeviceSynchronize());
}

void bench_operations(void)
{
    struct album desktop = album_of_desktops(1), album = album_of_desktops(COPIES);
    for (int i = 0; i < COPIES; i++)
        copy_wrapped(album.pictures[i], desktop.pictures, 0, i);
    struct engine *gpu, *cpu = open_cpu(1);
    must(engine_open_cuda(&gpu, 0, &bench_error));
    gpu->ops->pin(gpu, album.memory, album.bytes);
    struct workbench there, moving, on_cpu;
    workbench_open(&there, gpu, &album);
    workbench_open(&moving, gpu, &album);
    workbench_open(&on_cpu, cpu, &album);
    moving.transfers = true;
    for (int operation = 0; operation < OPERATION_COUNT; operation++) {
        there.operation = moving.operation = on_cpu.operation = operation;
        insist_workbenches_agree(&there, &on_cpu);
        struct contender field[] = {
            {run_to_the_end, &there, 0}, {run_to_the_end, &moving, 0}, {workbench_run, &on_cpu, 0}};
        race(field, 2, COPIES, 15);
        race(&field[2], 1, COPIES, 3);
        report(text("%s at 4K", operation_names[operation]),
               text("with transfers %.2f ms; one core %.2f ms", field[1].ms / COPIES,
                    field[2].ms / COPIES),
               field[0].ms / COPIES, " ms", (struct target){AT_MOST, 0.1, 0});
    }
    workbench_close(&there);
    workbench_close(&moving);
    workbench_close(&on_cpu);
    gpu->ops->unpin(gpu, album.memory);
    engine_close(gpu);
    engine_close(cpu);
    album_free(&album);
    album_free(&desktop);
}

void bench_finding(void)
{
    struct album desktop = album_of_desktops(1);
    struct engine *gpu;
    must(engine_open_cuda(&gpu, 0, &bench_error));
    struct target target = {AT_MOST, 3, 0.5};
    bench_finding_in(gpu, &desktop, "4K", target, target);
    engine_close(gpu);
    album_free(&desktop);
}
