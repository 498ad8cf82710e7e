/* The CPU's element-wise passes, softmax, norms and Adam, in fp32. They are vectorised, and share
 * long arrays among the device's threads. */
#pragma once

#include "kernels/dense.h"

/* With the contracts of `fill` and `call` in pk_dense_backend. */
void pk_cpu_fill(pk_dense *dense, const pk_array *array, uint32_t seed);
void pk_cpu_pass(pk_dense *dense, const pk_call *call);

/* Writes the softmax of a row, in place if need be. Returns the logarithm of its denominator. */
float pk_cpu_softmax(const float *input, float *result, size_t count);
