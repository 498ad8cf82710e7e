/* Takes the place of cuda/ptx.cuh: each instruction as NVIDIA's PTX manual defines it, on fibres.
 *
 * A copy to shared memory spoils its target at once, and arrives only when its thread waits for it.
 * So a tile that is read too early, or loaded while others still read it, gives NaNs. */
#pragma once

#include <vector>

#include "cuda_runtime.h"
#include "numbers.h"

namespace fibres
{

constexpr size_t copy_bytes = 16;

struct Copy {
    void *to;
    const void *from; /* null for zeroes */
};

/* By thread. An ordinary launch runs one block at a time. */
inline std::vector<Copy> copies_under_way[most_block_threads];

/* Stops the test where a GPU would fault. */
inline void check_shared(const void *address)
{
    const ptrdiff_t offset = static_cast<const char *>(address) - shared_memory;
    if (offset < 0 || offset % 16 != 0 || static_cast<size_t>(offset) + 16 > shared_bytes) {
        abort();
    }
}

/* Each lane offers a value, and gets those of the whole warp. Two sets are used in turn, so that a
 * lane one instruction ahead does not overwrite what another has yet to read. */
template <class Offer> const Offer *share_in_warp(const Offer &offer)
{
    static Offer offers[2][most_block_threads];
    static unsigned turns[most_block_threads];
    Offer *set = offers[turns[threadIdx.x]++ % 2];
    set[threadIdx.x] = offer;
    __syncwarp(UINT32_MAX);
    return set + size_t{threadIdx.x} / 32 * 32;
}

inline void load_matrices(uint32_t (&pairs)[4], const void *row, bool is_transposed)
{
    struct Row {
        uint16_t values[8];
    } own = {};
    check_shared(row);
    memcpy(&own, row, sizeof own);
    const Row *rows = share_in_warp(own);
    const unsigned down = threadIdx.x % 32 / 4;
    for (unsigned matrix = 0; matrix < 4; matrix++) {
        pairs[matrix] = 0;
        for (unsigned half = 0; half < 2; half++) {
            const unsigned across = threadIdx.x % 4 * 2 + half;
            const uint32_t value = is_transposed ? rows[8 * matrix + across].values[down]
                                                 : rows[8 * matrix + down].values[across];
            pairs[matrix] |= value << (16 * half);
        }
    }
}

/* mma.m16n8k16. With g = lane / 4 and t = 2 (lane % 4), a lane's values are at these (row, column):
 *   a     (g, t) (g, t+1)   (g+8, t) (g+8, t+1)   (g, t+8) (g, t+9)   (g+8, t+8) (g+8, t+9)
 *   b     (t, g) (t+1, g)   (t+8, g) (t+9, g)
 *   sums  (g, t) (g, t+1)   (g+8, t) (g+8, t+1) */
inline void multiply(const Format &format, float (&sums)[4], const uint32_t (&a)[4], uint32_t b0,
                     uint32_t b1)
{
    struct Fragments {
        float a[8];
        float b[4];
    } own = {};
    for (unsigned index = 0; index < 8; index++) {
        own.a[index] = format.decode(a[index / 2] >> (index % 2 * 16) & UINT16_MAX);
    }
    for (unsigned index = 0; index < 4; index++) {
        own.b[index] = format.decode((index < 2 ? b0 : b1) >> (index % 2 * 16) & UINT16_MAX);
    }
    const Fragments *lanes = share_in_warp(own);
    for (unsigned index = 0; index < 4; index++) {
        const unsigned row = threadIdx.x % 32 / 4 + index / 2 * 8;
        const unsigned column = threadIdx.x % 4 * 2 + index % 2;
        for (unsigned depth = 0; depth < 16; depth++) {
            const unsigned place = depth % 8 / 2;
            sums[index] += lanes[row % 8 * 4 + place].a[depth / 8 * 4 + row / 8 * 2 + depth % 2] *
                           lanes[column * 4 + place].b[depth / 8 * 2 + depth % 2];
        }
    }
}

} // namespace fibres

namespace pk::ptx
{

inline void *shared_memory()
{
    return fibres::shared_memory;
}

inline float exp2(float x)
{
    return exp2f(x);
}

inline uint32_t to_fp16_pair(float first, float second)
{
    return fibres::fp16.encode(first) | fibres::fp16.encode(second) << 16;
}

inline uint32_t to_bf16_pair(float first, float second)
{
    return fibres::bf16.encode(first) | fibres::bf16.encode(second) << 16;
}

inline float from_fp16(uint16_t bits)
{
    return fibres::fp16.decode(bits);
}

inline float from_bf16(uint16_t bits)
{
    return fibres::bf16.decode(bits);
}

inline void start_copy(void *to, const void *from, bool is_read)
{
    fibres::check_shared(to);
    if (reinterpret_cast<uintptr_t>(from) % fibres::copy_bytes != 0) {
        abort();
    }
    memset(to, UINT8_MAX, fibres::copy_bytes);
    fibres::copies_under_way[threadIdx.x].push_back({to, is_read ? from : nullptr});
}

inline void await_copies()
{
    const char zeroes[fibres::copy_bytes] = {};
    for (const fibres::Copy &copy : fibres::copies_under_way[threadIdx.x]) {
        memcpy(copy.to, copy.from ? copy.from : zeroes, fibres::copy_bytes);
    }
    fibres::copies_under_way[threadIdx.x].clear();
}

inline void load_matrices(uint32_t (&pairs)[4], const void *row)
{
    fibres::load_matrices(pairs, row, false);
}

inline void load_transposes(uint32_t (&pairs)[4], const void *row)
{
    fibres::load_matrices(pairs, row, true);
}

inline void multiply_fp16(float (&sums)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1)
{
    fibres::multiply(fibres::fp16, sums, a, b0, b1);
}

inline void multiply_bf16(float (&sums)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1)
{
    fibres::multiply(fibres::bf16, sums, a, b0, b1);
}

} // namespace pk::ptx
