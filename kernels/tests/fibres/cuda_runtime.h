/* The part of CUDA that the kernels use, on fibres. See scheduler.h. */
#pragma once

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <vector>

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __shared__ static /* an ordinary launch runs one block at a time */
#define __launch_bounds__(...)
#define CUDART_VERSION 11080 /* the first with all that the kernels use */

struct alignas(16) float4 {
    float x, y, z, w;
};
struct uint4 {
    unsigned x, y, z, w;
};
struct uint1 {
    unsigned x;
};

enum cudaError_t {
    cudaSuccess,
    cudaErrorMemoryAllocation,
    cudaErrorLaunchFailure,
};

namespace fibres
{
constexpr int multiprocessors = 2; /* of one block each */

cudaError_t launch(const std::function<void()> &kernel, unsigned blocks, unsigned threads,
                   bool together);
void load(void *value, const void *address, size_t bytes);
void store(void *address, const void *value, size_t bytes);
uint32_t shuffle(unsigned mask, uint32_t bits, unsigned from_lane);
void maybe_yield();
void sync_grid();
} // namespace fibres

extern uint1 threadIdx;
extern uint1 blockIdx;

void __syncthreads();
void __syncwarp(unsigned mask);
void __nanosleep(unsigned duration_ns);

inline float4 make_float4(float x, float y, float z, float w)
{
    return {x, y, z, w};
}

inline float __uint_as_float(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

inline uint32_t __float_as_uint(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

inline float __fdividef(float dividend, float divisor)
{
    return dividend / divisor;
}

inline float rsqrtf(float value)
{
    return 1 / sqrtf(value);
}

inline int __ffsll(long long bits)
{
    return __builtin_ffsll(bits);
}

template <class T> T __ldcg(const T *address)
{
    T value;
    fibres::load(&value, address, sizeof value);
    return value;
}

template <class T> void __stcg(T *address, T value)
{
    fibres::store(address, &value, sizeof value);
}

template <class T> T atomicAdd(T *address, T addend)
{
    fibres::maybe_yield();
    *address += addend;
    return *address - addend;
}

inline unsigned __shfl_sync(unsigned mask, unsigned value, unsigned from, unsigned width)
{
    return fibres::shuffle(mask, value, threadIdx.x % 32 / width * width + from);
}

inline float __shfl_xor_sync(unsigned mask, float value, int distance, unsigned /*width*/)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits = fibres::shuffle(mask, bits, (threadIdx.x % 32) ^ static_cast<unsigned>(distance));
    memcpy(&value, &bits, sizeof bits);
    return value;
}

template <class Job>
cudaError_t cudaLaunchCooperativeKernel(void (*kernel)(Job), unsigned blocks, unsigned threads,
                                        void **arguments, size_t /*shared_bytes*/,
                                        void * /*stream*/)
{
    return fibres::launch([=] { kernel(*static_cast<Job *>(*arguments)); }, blocks, threads, true);
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel /*kernel*/,
                                                          unsigned /*threads*/,
                                                          size_t /*shared_bytes*/)
{
    *blocks = 1;
    return cudaSuccess;
}

#include "streams.h"

#include "host_calls.h"
