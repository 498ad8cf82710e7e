/* The matrix-factorisation model as a flat parameter vector, and stateless functions on it in plain
 * C. They are the reference for the fast back ends, and serve learners that keep their own
 * parameter versions.
 *
 *     prediction = baseline + user row . item row [+ user bias + item bias]
 *
 * The vector holds the users' rows and then the items', `stride` floats each with zeroes past
 * `rank`; then, with `biases`, one float a row in the same order. */
#pragma once

#include "kernels/ratings.h"

enum {
    PK_MF_MAX_RANK = 512
};

typedef struct {
    uint32_t users;
    uint32_t items;
    uint32_t rank;
    uint32_t stride;
    bool biases;
    float baseline;       /* fixed, so that the first predictions average the training mean */
    float deviation;      /* of the training values; 1 if they are all equal */
    float initial_mean;   /* factors start uniform around this... */
    float initial_spread; /* ...over a range this wide */
} pk_mf_model;

/* With e = prediction - rating: p -= step (e q + lambda p), and q likewise from the old p;
 * each bias b -= bias_step (e + bias_lambda b). */
typedef struct {
    float step;
    float lambda;
    float bias_step;
    float bias_lambda;
} pk_mf_rule;

/* The floats that a row of this rank takes up. */
uint32_t pk_mf_stride(uint32_t rank);

/* Checks the ratings and the rank, and sizes and scales a model for them. */
bool pk_mf_model_describe(pk_mf_model *model, const pk_ratings *train, uint32_t rank, bool biases,
                          pk_error *error);

size_t pk_mf_parameter_count(const pk_mf_model *model);

/* Where a row, or its bias, starts in the vector. Item i is row `users + i`. */
size_t pk_mf_row_offset(const pk_mf_model *model, uint32_t row);
size_t pk_mf_bias_offset(const pk_mf_model *model, uint32_t row);

/* Writes every parameter, from the same random stream that cuRAND gives the GPU. */
void pk_mf_initialise(const pk_mf_model *model, uint64_t seed, float *parameters);

/* In the functions below, ids must lie within the model and counts be above zero. */
float pk_mf_predict(const pk_mf_model *model, const float *parameters, uint32_t user,
                    uint32_t item);

double pk_mf_rmse(const pk_mf_model *model, const float *parameters, const pk_rating *ratings,
                  size_t count);

/* One SGD update, in place. */
void pk_mf_update(const pk_mf_model *model, const pk_mf_rule *rule, pk_rating rating,
                  float *parameters);

/* Returns the batch's mean of (e^2 + lambda (|p|^2 + |q|^2) + bias_lambda (both biases^2)) / 2,
 * and overwrites the whole of `gradient` with its gradient. The rule's steps are not used. */
double pk_mf_gradient(const pk_mf_model *model, const pk_mf_rule *rule, const float *parameters,
                      const pk_rating *batch, size_t count, float *gradient);
