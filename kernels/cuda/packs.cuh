/* Values in memory, in any precision but fp8. A thread moves them in packs of 16 bytes, the widest
 * load that it has, and works on them in fp32. */
#pragma once

#include "cuda/dense.cuh"
#include "cuda/ptx.cuh"

namespace pk
{

struct alignas(16) Pack {
    uint32_t words[4];
};

template <pk_precision Precision> constexpr unsigned pack_values = Precision == PK_FP32 ? 4 : 8;

constexpr float log2_e = 1.44269504F;

template <pk_precision Precision>
__device__ __forceinline__ uint32_t to_pair(float first, float second)
{
    return Precision == PK_FP16 ? ptx::to_fp16_pair(first, second)
                                : ptx::to_bf16_pair(first, second);
}

template <pk_precision Precision>
__device__ __forceinline__ float value_in(const Pack &pack, unsigned index)
{
    if constexpr (Precision == PK_FP32) {
        return __uint_as_float(pack.words[index]);
    } else {
        const auto bits = static_cast<uint16_t>(pack.words[index / 2] >> (index % 2 * 16));
        return Precision == PK_FP16 ? ptx::from_fp16(bits) : ptx::from_bf16(bits);
    }
}

/* The pack whose values `value_at` gives, by index. */
template <pk_precision Precision, class Source>
__device__ __forceinline__ Pack make_pack(const Source &value_at)
{
    Pack pack;
    PK_UNROLL
    for (unsigned word = 0; word < 4; word++) {
        if constexpr (Precision == PK_FP32) {
            pack.words[word] = __float_as_uint(value_at(word));
        } else {
            pack.words[word] = to_pair<Precision>(value_at(2 * word), value_at(2 * word + 1));
        }
    }
    return pack;
}

} // namespace pk
