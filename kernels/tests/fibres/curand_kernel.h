/* cuRAND's Philox, from the host's. tests/curand.cu holds the two equal where CUDA is installed. */
#pragma once

#include "cuda/runtime.cuh"

struct curandStatePhilox4_32_10_t {
    uint64_t seed;
    uint64_t stream;
    uint64_t position;
};

inline void curand_init(uint64_t seed, uint64_t stream, uint64_t offset,
                        curandStatePhilox4_32_10_t *state)
{
    *state = {seed, stream, offset / 4};
}

inline uint4 curand4(curandStatePhilox4_32_10_t *state)
{
    pk_draw draw = pk_random(state->seed, state->stream, state->position++);
    return {draw.word[0], draw.word[1], draw.word[2], draw.word[3]};
}
