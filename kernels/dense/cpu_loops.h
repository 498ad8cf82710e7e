/* The CPU's dense kernels other than the matrix product, with the contracts in pk_dense_backend.
 * They are vectorised, and need no BLAS. */
#pragma once

#include "kernels/dense.h"

/* These three run on the calling thread: beside the products they take little time. */
void pk_cpu_activate(pk_dense *dense, pk_matrix outputs, const float *biases, bool relu);
void pk_cpu_cross_entropy(pk_dense *dense, pk_matrix logits, const uint32_t *labels, float *losses);
void pk_cpu_deactivate(pk_dense *dense, pk_matrix deltas, const float *outputs, float *sums);

/* These two share long arrays among the device's threads. */
void pk_cpu_update(pk_dense *dense, const pk_momentum_rule *rule, const float *gradient,
                   float *velocity, float *parameters, size_t count);
void pk_cpu_sum(pk_dense *dense, float *total, const float *addend, size_t count);
