/* The dense kernels in the plainest C and in double precision, for tests to hold the back ends to.
 * They share no code with them. */
#pragma once

#include "kernels/mlp.h"

/* Returns the batch's mean loss and overwrites `gradient` with its gradient. NaN if out of
 * memory. */
double pk_reference_gradient(const pk_mlp_shape *shape, const double *parameters,
                             const pk_mlp_batch *batch, double *gradient);

void pk_reference_update(const pk_momentum_rule *rule, const float *gradient, double *velocity,
                         double *parameters, size_t count);

void pk_reference_sum(double *total, const float *addend, size_t count);
