/* The data of a real learner, in memory. */
#pragma once

#include <glib.h>
#include <kernels/mf_model.h>
#include <kernels/mlp_blas.h>

/* Labelled rows. Images stay bytes, which stand for 0 to 1, to save time and memory. */
typedef struct {
    int count, features;
    guint8 *bytes; /* this or the next is NULL */
    float *values;
    uint32_t *labels;
} PdExamples;

typedef struct {
    PdExamples train, test;
    int classes;
    pk_ratings train_ratings, test_ratings;
    pk_mf_model factorisation;
    /* From the BLAS back end, which is loaded along with the data. */
    __typeof__(pk_mlp_gradient) *mlp_gradient;
    __typeof__(pk_mlp_evaluate) *mlp_evaluate;
} PdDataset;

void pd_dataset_free(PdDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdDataset, pd_dataset_free)

/* Writes one row's features. */
void pd_examples_row(const PdExamples *examples, int row, float *features);
