/* The instructions that CUDA C++ has no function for, or none in every toolkit. The tests' fibres
 * put a file of their own in this one's place. */
#pragma once

#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

/* For instructions that came with Ampere. The host never launches their kernels on an older GPU. */
#if __CUDA_ARCH__ >= 800
#define PK_AMPERE_ASM(...) asm volatile(__VA_ARGS__)
#else
#define PK_AMPERE_ASM(...) __trap()
#endif

namespace pk::ptx
{

/* The block's shared memory beyond what its kernel declares. */
__device__ __forceinline__ void *shared_memory()
{
    extern __shared__ uint4 memory[];
    return memory;
}

__device__ __forceinline__ uint32_t shared_address(const void *pointer)
{
    return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

/* 2^x in one instruction, good to 2 units in the last place. */
__device__ __forceinline__ float exp2(float x)
{
    float power = 0;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
    return power;
}

/* Each rounds two values into a word, the first in its low half. */
__device__ __forceinline__ uint32_t to_fp16_pair(float first, float second)
{
    const __half2 pair = __floats2half2_rn(first, second);
    uint32_t word = 0;
    memcpy(&word, &pair, sizeof word);
    return word;
}

__device__ __forceinline__ uint32_t to_bf16_pair(float first, float second)
{
    const __nv_bfloat162 pair = __floats2bfloat162_rn(first, second);
    uint32_t word = 0;
    memcpy(&word, &pair, sizeof word);
    return word;
}

__device__ __forceinline__ float from_fp16(uint16_t bits)
{
    return __half2float(__ushort_as_half(bits));
}

__device__ __forceinline__ float from_bf16(uint16_t bits)
{
    return __uint_as_float(uint32_t{bits} << 16);
}

/* Starts to copy 16 bytes to shared memory, or to zero them if the source is not to be read. */
__device__ __forceinline__ void start_copy(void *to, const void *from, bool is_read)
{
    PK_AMPERE_ASM("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                  "l"(__cvta_generic_to_global(from)), "r"(is_read ? 16 : 0)
                  : "memory");
}

/* Waits for this thread's copies. */
__device__ __forceinline__ void await_copies()
{
    PK_AMPERE_ASM("cp.async.wait_all;" ::: "memory");
}

/* A warp loads four 8 by 8 matrices of 16-bit values from shared memory. Lane l names row l % 8 of
 * matrix l / 8, and gets from each matrix the pair at row l / 4, column 2 (l % 4). */
__device__ __forceinline__ void load_matrices(uint32_t (&pairs)[4], const void *row)
{
    PK_AMPERE_ASM("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                  : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
                  : "r"(shared_address(row))
                  : "memory");
}

/* The same, with each matrix transposed. */
__device__ __forceinline__ void load_transposes(uint32_t (&pairs)[4], const void *row)
{
    PK_AMPERE_ASM("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                  : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
                  : "r"(shared_address(row))
                  : "memory");
}

/* On a tensor core, a warp adds a[16][16] times the transpose of b[8][16] to sums[16][8]. Each is
 * held in 8 by 8 matrices, as load_matrices gives them, down and then across. */
__device__ __forceinline__ void multiply_fp16(float (&sums)[4], const uint32_t (&a)[4], uint32_t b0,
                                              uint32_t b1)
{
    PK_AMPERE_ASM("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                  "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                  : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                  : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__device__ __forceinline__ void multiply_bf16(float (&sums)[4], const uint32_t (&a)[4], uint32_t b0,
                                              uint32_t b1)
{
    PK_AMPERE_ASM("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                  "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                  : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                  : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

} // namespace pk::ptx
