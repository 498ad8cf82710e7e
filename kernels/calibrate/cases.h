/* The kernels and sizes that a calibration times. */
#pragma once

#include "kernels/calibrate.h"

/* Returns how many it lists. The device need not support them all. They come in the order of risk,
 * since a GPU that faults runs nothing more: cuBLAS first, and the kernels that wait last. */
size_t pk_cases_list(const pk_dense *dense, uint64_t largest_bytes,
                     pk_operation cases[PK_MAX_TIMINGS]);
