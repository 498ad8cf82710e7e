/* A multi-layer perceptron with ReLU and softmax cross-entropy, as a flat vector of floats. Layer
 * after layer, the vector holds the weights [inputs][outputs] and then the biases [outputs].
 * Nothing here needs a BLAS; see dense.h for the fast passes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/error.h"

enum {
    PK_MLP_MAX_LAYERS = 16,
    PK_MLP_MAX_WIDTH = 1 << 20
};

typedef struct {
    uint32_t layers;                        /* of weights */
    uint32_t widths[PK_MLP_MAX_LAYERS + 1]; /* features first, classes last */
} pk_mlp_shape;

typedef struct {
    size_t count;
    const float *inputs;    /* [count][features] */
    const uint32_t *labels; /* [count], each below the number of classes */
} pk_mlp_batch;

/* Every other function needs a shape that has passed this. */
bool pk_mlp_check_shape(const pk_mlp_shape *shape, pk_error *error);

/* Fails on an empty batch, or names the first label out of range. */
bool pk_mlp_check_batch(const pk_mlp_shape *shape, const pk_mlp_batch *batch, pk_error *error);

size_t pk_mlp_parameter_count(const pk_mlp_shape *shape);

/* Where a layer's weights start. Its biases follow them. */
size_t pk_mlp_layer_offset(const pk_mlp_shape *shape, uint32_t layer);

/* Writes every parameter: uniform weights of variance 2 / inputs (He's rule), and zero biases. */
void pk_mlp_initialise(const pk_mlp_shape *shape, uint64_t seed, float *parameters);

/* velocity = momentum velocity + gradient + weight_decay parameter; parameter -= step velocity. */
typedef struct {
    float step;
    float momentum;
    float weight_decay;
} pk_momentum_rule;

/* Both run on the calling thread, vectorised, and give the same bytes on every x86-64 CPU. The
 * arrays must not overlap. */
void pk_momentum_update(const pk_momentum_rule *rule, const float *gradient, float *velocity,
                        float *parameters, size_t count);
void pk_sum_into(float *total, const float *addend, size_t count);
