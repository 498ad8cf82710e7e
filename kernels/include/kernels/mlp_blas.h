/* An MLP's loss and gradient on host memory, for learners that keep their own parameter versions.
 * These functions keep no state. They are in the OpenBLAS library, which starts threads as it
 * loads unless OPENBLAS_NUM_THREADS is 1. With 1, equal inputs give equal bytes. */
#pragma once

#include "kernels/mlp.h"

typedef struct {
    double loss;     /* mean cross-entropy; not finite once training has diverged */
    double accuracy; /* from 0 to 1 */
} pk_mlp_score;

/* Overwrites `gradient` with that of the batch's mean loss. Checks the shape and the labels. */
bool pk_mlp_gradient(const pk_mlp_shape *shape, const float *parameters, const pk_mlp_batch *batch,
                     float *gradient, double *loss, pk_error *error);

/* Scores a data set of any size, a slice at a time. */
bool pk_mlp_evaluate(const pk_mlp_shape *shape, const float *parameters, const pk_mlp_batch *data,
                     pk_mlp_score *score, pk_error *error);
