/* The benchmarks. Each prints Markdown tables, with speeds as shares of a ceiling from the same
 * run. */
#pragma once

#include "kernels/dense.h"
#include "kernels/mf.h"

/* Also finds the memory roofline: the device's own figure, or else what a long sum reaches. */
bool bench_dense(pk_dense *dense, double *roofline_bytes_per_s, pk_error *error);

bool bench_schedules(const pk_mf_backend *backend, const pk_device *device,
                     double roofline_bytes_per_s, pk_error *error);
