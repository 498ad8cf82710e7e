/* What the factorisation's plan would be like on a GPU, without any ratings to build it from. */
#pragma once

#include <stdint.h>

/* Of one epoch, as in pk_mf_setup. */
typedef struct {
    double barriers;
    double chain;
} pk_mf_estimate;

/* Estimates the plan that `auto` picks on a GPU for PK_GRAPH_SCALE_FREE ratings. It is a closed
 * form. All zeroes if any argument is 0. */
pk_mf_estimate pk_mf_estimate_plan(uint32_t users, uint32_t items, double ratings,
                                   uint32_t workers);

/* How many workers a GPU of this many multiprocessors is sure to hold at once, from Turing on.
 * Longer rows take more threads each. */
uint32_t pk_mf_gpu_workers(uint32_t multiprocessors, uint32_t rank);
