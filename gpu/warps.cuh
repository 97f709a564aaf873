/* Small steps that the kernels share. All lanes of a warp must take those named warp_ together. */
#pragma once

#include <stdint.h>

#define WARP 32
#define ALL_LANES 0xffffffffU

static __device__ inline int lane_index()
{
    return threadIdx.x % WARP;
}

static __device__ inline int warp_index()
{
    return threadIdx.x / WARP;
}

template <typename number> static __device__ inline number warp_sum(number value)
{
    for (int step = 1; step < WARP; step *= 2)
        value += __shfl_xor_sync(ALL_LANES, value, step);
    return value;
}

template <typename number> static __device__ inline number warp_max(number value)
{
    for (int step = 1; step < WARP; step *= 2) {
        number other = __shfl_xor_sync(ALL_LANES, value, step);
        value = other > value ? other : value;
    }
    return value;
}

/* The sum of this lane's value and those of the lanes before. */
static __device__ inline uint32_t warp_running_sum(uint32_t value)
{
    for (int step = 1; step < WARP; step *= 2) {
        uint32_t before = __shfl_up_sync(ALL_LANES, value, step);
        value += lane_index() >= step ? before : 0;
    }
    return value;
}

/* Each lane gives bit `lane` and bit `lane + 32`. */
static __device__ inline uint64_t warp_mask(bool low, bool high)
{
    return __ballot_sync(ALL_LANES, low) | (uint64_t)__ballot_sync(ALL_LANES, high) << WARP;
}

#define COPY_SPARE_BYTES 4

/* Copies between any alignments in stores of 16 bytes, each warp filling whole 128-byte lines,
 * which is what makes writes over the bus fast. It may read COPY_SPARE_BYTES past the end. */
static __device__ inline void copy_to_host(uint8_t *to, const uint8_t *from, int size, int thread,
                                           int threads)
{
    int lead = (uintptr_t)to % 128;
    for (int at = 16 * thread - lead; at < size; at += 16 * threads) {
        if (at < 0 || at + 16 > size)
            continue;
        int skew = (uintptr_t)(from + at) % 4;
        const uint32_t *words = reinterpret_cast<const uint32_t *>(from + at - skew);
        *reinterpret_cast<uint4 *>(to + at) =
            make_uint4(__funnelshift_r(words[0], words[1], 8 * skew),
                       __funnelshift_r(words[1], words[2], 8 * skew),
                       __funnelshift_r(words[2], words[3], 8 * skew),
                       __funnelshift_r(words[3], words[4], 8 * skew));
    }
    int head = min(-lead & 15, size), tail = (size - head) % 16;
    if (thread < head + tail) {
        int at = thread < head ? thread : size - tail + thread - head;
        to[at] = from[at];
    }
}
