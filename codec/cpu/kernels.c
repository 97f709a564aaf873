#include "codec/cpu/kernels.h"

unsigned cpu_features(void)
{
#if defined(__x86_64__)
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    /* Processors with VBMI2 no longer slow down for wide vectors. */
    bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
                  __builtin_cpu_supports("avx512vbmi2");
    return (avx2 ? CPU_AVX2 : 0) | (avx512 ? CPU_AVX512 : 0);
#elif defined(__aarch64__)
    return CPU_NEON;
#else
    return CPU_SCALAR;
#endif
}

static const struct {
    const char *name;
    unsigned needs;
    void (*parts[7])(struct cpu_kernels *kernels);
} sets[] = {
    {"scalar",
     CPU_SCALAR,
     {draw_kernels_scalar, array_kernels_scalar, analysis_kernels_scalar, coder_kernels_scalar,
      deflate_kernels_scalar, find_kernels_scalar}},
#if defined(__x86_64__)
    {"avx2",
     CPU_AVX2,
     {draw_kernels_avx2, scale_kernels_avx2, array_kernels_avx2, analysis_kernels_avx2,
      coder_kernels_avx2, deflate_kernels_avx2, find_kernels_avx2}},
    {"avx512",
     CPU_AVX2 | CPU_AVX512,
     {draw_kernels_avx512, coder_kernels_avx512, deflate_kernels_avx512}},
#elif defined(__aarch64__)
    {"neon",
     CPU_NEON,
     {draw_kernels_neon, array_kernels_neon, analysis_kernels_neon, coder_kernels_neon,
      deflate_kernels_neon, find_kernels_neon}},
#endif
};

const char *cpu_kernels_choose(struct cpu_kernels *kernels, unsigned features)
{
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(sets) && !(sets[i].needs & ~(features & cpu_features())); i++) {
        name = sets[i].name;
        for (size_t part = 0; part < COUNT_OF(sets[i].parts) && sets[i].parts[part]; part++)
            sets[i].parts[part](kernels);
    }
    return name;
}
