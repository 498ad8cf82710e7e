/* The shape of the factorisation's grid on a GPU, for code that has no GPU to ask. */
#pragma once

#include <stdint.h>

/* Three blocks a multiprocessor leave each thread 80 registers, which the widest rows need. */
enum {
    PK_MF_GPU_BLOCKS = 3,
    PK_MF_GPU_BLOCK_THREADS = 256
};

/* The threads of a worker: one for every four columns, from a quarter of a warp to all of it. */
static inline uint32_t pk_mf_gpu_lanes(uint32_t rank)
{
    uint32_t lanes = 8;
    while (lanes < 32 && 4 * lanes < rank) {
        lanes *= 2;
    }
    return lanes;
}
