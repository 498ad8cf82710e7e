/* Runs CUDA kernels on the CPU, one fibre a thread, in an order drawn from a seed. The other
 * headers in this folder take the place of CUDA's, so the .cu files compile unchanged.
 *
 * A store that bypasses the cache stays private to its thread for a random while, until a grid
 * barrier, or until a warp barrier and then a release. A load that bypasses the cache may return
 * what another thread has overwritten, unless its own thread has since made an acquire, or met one
 * that has. So a missing or misplaced acquire or release shows as a stale read. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What can be made to do nothing, to show that the tests would notice it missing. */
typedef enum {
    FIBRES_KEEP_ALL,
    FIBRES_DROP_LOCKS,
    FIBRES_DROP_ACQUIRES,
    FIBRES_DROP_RELEASES,
    FIBRES_DROP_WARP_BARRIERS,
    FIBRES_DROP_BLOCK_BARRIERS,
    FIBRES_DROP_GRID_BARRIERS,
} fibres_fault;

void fibres_reset(uint64_t seed, fibres_fault fault);

#ifdef __cplusplus
}
#endif
