/* A random MLP and batch with the reference's answer, to hold a back end to. */
#pragma once

#include "kernels/dense.h"

/* fp32 rounding, over sums of a few hundred terms near 1. */
#define MLP_TOLERANCE 2e-5

/* Every array is a test_array. */
typedef struct {
    pk_mlp_shape shape;
    pk_mlp_batch batch;
    size_t parameter_count;
    float *parameters;
    double *exact_parameters;
    double *gradient;
    double loss;
} mlp_problem;

mlp_problem mlp_problem_make(pk_mlp_shape shape, size_t samples);

/* Runs the passes on a device, and fetches the results. On false, see test_error. */
bool mlp_problem_run(const mlp_problem *problem, pk_dense *dense, float *gradient, double *loss);

/* Values from -1 to 1, in a test_array. */
float *random_floats(size_t count, uint32_t stream);
double *as_doubles(const float *values, size_t count);

/* The largest difference; NaN if there is one. */
double largest_gap(const float *actual, const double *expected, size_t count);
