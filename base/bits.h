/* Bit masks with one bit for each pixel of a tile row, or for each row of a tile. */
#pragma once

#include "base/portable.h"

/* 64 for no bits. */
PORTABLE int bits_lowest(uint64_t bits)
{
#ifdef __CUDA_ARCH__
    return __clzll((long long)__brevll(bits));
#elif defined(__BMI__)
    return (int)__builtin_ia32_tzcnt_u64(bits);
#else
    return bits ? __builtin_ctzll(bits) : 64;
#endif
}

/* `bits` must not be 0. */
PORTABLE int bits_highest(uint32_t bits)
{
#ifdef __CUDA_ARCH__
    return 31 - __clz((int)bits);
#else
    return 31 - __builtin_clz(bits);
#endif
}

PORTABLE int bits_count(uint64_t bits)
{
#ifdef __CUDA_ARCH__
    return __popcll(bits);
#else
    return __builtin_popcountll(bits);
#endif
}

/* The lowest `count` bits: none for 0 or less, all for 64 or more. */
PORTABLE uint64_t bits_below(int count)
{
    return count <= 0 ? 0 : count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}
