/* A model given by its shape, and the work that follows from it. */
#pragma once

#include "scenario/profile.h"

typedef enum {
    PD_SHAPE_NONE,
    PD_SHAPE_MLP,
    PD_SHAPE_FACTORISATION,
    PD_SHAPE_TRANSFORMER
} PdShapeKind;

typedef enum {
    PD_PRECISION_MIXED,
    PD_PRECISION_FP32
} PdPrecision;

/* GPT-2's layout, trained with Adam. A sample is one sequence. */
typedef struct {
    int layers, hidden, feed_forward, sequence, vocabulary;
    PdPrecision precision;
} PdTransformer;

typedef struct {
    PdShapeKind kind;
    pk_mlp_shape mlp;       /* the `layers` of an MLP, checked */
    int users, items, rank; /* of a factorisation, whose samples are ratings */
    PdTransformer transformer;
} PdShape;

double pd_shape_parameters(const PdShape *shape);

/* The device memory that training on such a batch needs, and the time of its forward and backward
 * passes. Both are straight lines in the batch. */
double pd_shape_memory_bytes(const PdShape *shape, int batch);
double pd_shape_pass_s(const PdShape *shape, const PdProfile *profile, int batch);

/* The optimiser's step. */
double pd_shape_update_s(const PdShape *shape, const PdProfile *profile);
