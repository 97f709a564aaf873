/* Lets a header of per-pixel rules compile as C for the CPU and as CUDA C++ for the GPU. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define PORTABLE static inline __host__ __device__
#else
#define PORTABLE static inline
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

PORTABLE int min_int(int a, int b)
{
    return a < b ? a : b;
}

PORTABLE int max_int(int a, int b)
{
    return a > b ? a : b;
}

PORTABLE int clamp_int(int value, int lowest, int highest)
{
    return min_int(max_int(value, lowest), highest);
}

PORTABLE int divide_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}
