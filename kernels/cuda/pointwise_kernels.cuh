/* Kernels that treat every value alike, one pack a thread. call.h says what each computes. */
#pragma once

#include "cuda/packs.cuh"

namespace pk
{

struct Fill {
    Pack *array;
    size_t packs;
    float mean;
    float spread;
    uint32_t seed;
};

template <pk_precision Precision> __global__ void fill_packs(const Fill job)
{
    const size_t place = thread_index();
    const auto bits_at = [&](unsigned index) {
        return pk_scramble(job.seed, static_cast<uint32_t>(place * pack_values<Precision> + index));
    };
    if (place >= job.packs) {
        return;
    }
    if constexpr (Precision == PK_FP8) {
        /* Without its exponent's top bit, any byte is a number below 2 in size. */
        const uint32_t kept = 0xBFBFBFBF;
        job.array[place] = {
            {bits_at(0) & kept, bits_at(1) & kept, bits_at(2) & kept, bits_at(3) & kept}};
    } else {
        job.array[place] = make_pack<Precision>(
            [&](unsigned index) { return job.mean + job.spread * pk_centred(bits_at(index)); });
    }
}

/* x sigmoid(gate) */
__device__ __forceinline__ float gated(float x, float gate)
{
    return __fdividef(x, 1 + ptx::exp2(-log2_e * gate));
}

struct Pointwise {
    const Pack *input;
    const Pack *other_input;
    Pack *result;
    size_t packs;
};

template <pk_precision Precision, pk_operation_kind Kind>
__global__ void map_packs(const Pointwise job)
{
    const size_t place = thread_index();
    if (place >= job.packs) {
        return;
    }
    const Pack input = job.input[place];
    Pack other_input = {};
    if constexpr (Kind != PK_OP_GELU) {
        other_input = job.other_input[place];
    }
    job.result[place] = make_pack<Precision>([&](unsigned index) {
        const float x = value_in<Precision>(input, index);
        const float y = value_in<Precision>(other_input, index);
        /* Published: GELU is x (1 + tanh(u)) / 2 with u = sqrt(2 / pi) (x + 0.044715 x^3). */
        const float twice_u = 1.5957691F * (x + 0.044715F * x * x * x);
        switch (Kind) {
        case PK_OP_GELU:
            return gated(x, twice_u);
        case PK_OP_SILU_MUL:
            return gated(x, x) * y;
        default:
            return x + y;
        }
    });
}

struct AdamStep {
    pk_adam_rule rule;
    const Pack *gradient;
    Pack *first_moment;
    Pack *second_moment;
    Pack *weights;
    size_t packs;
};

__global__ void step_adam(const AdamStep job)
{
    const size_t place = thread_index();
    if (place >= job.packs) {
        return;
    }
    const pk_adam_rule &rule = job.rule;
    const Pack gradient = job.gradient[place];
    Pack first_moment = job.first_moment[place];
    Pack second_moment = job.second_moment[place];
    Pack weights = job.weights[place];
    PK_UNROLL
    for (unsigned index = 0; index < pack_values<PK_FP32>; index++) {
        const float slope = value_in<PK_FP32>(gradient, index);
        float first = value_in<PK_FP32>(first_moment, index);
        float second = value_in<PK_FP32>(second_moment, index);
        float weight = value_in<PK_FP32>(weights, index);
        first += (1 - rule.first_decay) * (slope - first);
        second += (1 - rule.second_decay) * (slope * slope - second);
        const float direction =
            first * rule.first_correction / (sqrtf(second * rule.second_correction) + rule.epsilon);
        weight -= rule.step * (direction + rule.weight_decay * weight);
        first_moment.words[index] = __float_as_uint(first);
        second_moment.words[index] = __float_as_uint(second);
        weights.words[index] = __float_as_uint(weight);
    }
    job.first_moment[place] = first_moment;
    job.second_moment[place] = second_moment;
    job.weights[place] = weights;
}

} // namespace pk
