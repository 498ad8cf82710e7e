/* The dense back end on OpenBLAS, and the learners' functions on top of it. */
#include <cblas.h>
#include <f77blas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "dense/cpu_loops.h"
#include "kernels/mlp_blas.h"

/* Assumed: enough for the products to run at full speed, in little memory. */
enum {
    EVALUATION_SLICE = 512
};

void pk_mlp_use_threads(uint32_t threads)
{
    openblas_set_num_threads((int)threads);
}

static bool open_blas(pk_dense *dense, pk_error *error)
{
    int *threads_before = pk_host_array(1, sizeof *threads_before, error);
    if (!threads_before) {
        return false;
    }
    *threads_before = openblas_get_num_threads();
    dense->state = threads_before;
    pk_mlp_use_threads(dense->device.processors);
    size_t length = strlen(dense->device.driver);
    snprintf(dense->device.driver + length, sizeof dense->device.driver - length, ", %s",
             openblas_get_config());
    return true;
}

static void close_blas(pk_dense *dense)
{
    openblas_set_num_threads(*(const int *)dense->state);
    free(dense->state);
}

static void start_clock(pk_dense *dense)
{
    dense->started_s = pk_host_now_s();
}

static bool stop_clock(pk_dense *dense, double *elapsed_s, pk_error *error)
{
    *elapsed_s = pk_host_now_s() - dense->started_s;
    if (dense->failed) {
        *error = dense->failure;
    }
    return !dense->failed;
}

/* By the Fortran name: SimGrid loads GSL, whose plain loops would answer to cblas_sgemm. */
static void multiply(pk_dense *dense, const pk_product *product)
{
    (void)dense;
    int rows = (int)product->rows;
    int columns = (int)product->columns;
    int depth = (int)product->depth;
    float one = 1;
    float zero = 0;
    /* Column-major, so the operands change places. */
    sgemm_(product->right_transposed ? "T" : "N", product->left_transposed ? "T" : "N", &columns,
           &rows, &depth, &one, (float *)product->right,
           product->right_transposed ? &depth : &columns, (float *)product->left,
           product->left_transposed ? &rows : &depth, &zero, product->result, &columns);
}

static const pk_dense_backend backend = {
    .runtime = &pk_cpu_runtime,
    .open = open_blas,
    .close = close_blas,
    .start_clock = start_clock,
    .stop_clock = stop_clock,
    .multiply = multiply,
    .activate = pk_cpu_activate,
    .cross_entropy = pk_cpu_cross_entropy,
    .deactivate = pk_cpu_deactivate,
    .update = pk_cpu_update,
    .sum = pk_cpu_sum,
};

const pk_dense_backend *pk_dense_cpu(pk_error *error)
{
    (void)error;
    return &backend;
}

static float *checked_scratch(const pk_mlp_shape *shape, const pk_mlp_batch *batch, size_t samples,
                              pk_error *error)
{
    if (!pk_mlp_check_shape(shape, error) || !pk_mlp_check_batch(shape, batch, error)) {
        return NULL;
    }
    return pk_host_array(pk_dense_scratch_count(shape, samples), sizeof(float), error);
}

static double total_loss(const float *losses, size_t count)
{
    double total = 0;
    for (size_t sample = 0; sample < count; sample++) {
        total += losses[sample];
    }
    return total;
}

bool pk_mlp_gradient(const pk_mlp_shape *shape, const float *parameters, const pk_mlp_batch *batch,
                     float *gradient, double *loss, pk_error *error)
{
    if (batch->count > PK_DENSE_MAX_SAMPLES) {
        return PK_FAIL(error, PK_ERROR_INPUT, "a batch of %zu is over the limit of %d",
                       batch->count, PK_DENSE_MAX_SAMPLES);
    }
    float *scratch = checked_scratch(shape, batch, batch->count, error);
    if (!scratch) {
        return false;
    }
    /* The passes use nothing that opening would set up. */
    pk_dense dense = {.backend = &backend};
    pk_dense_gradient(&dense, shape, parameters, batch, scratch, gradient);
    *loss = total_loss(scratch, batch->count) / (double)batch->count;
    free(scratch);
    return true;
}

/* A tie goes to the first class, and a row of NaNs is never right. */
static size_t count_correct(pk_matrix logits, const uint32_t *labels)
{
    size_t correct = 0;
    for (size_t row = 0; row < logits.rows; row++) {
        const float *values = logits.values + row * logits.columns;
        uint32_t best = 0;
        for (uint32_t column = 1; column < logits.columns; column++) {
            best = values[column] > values[best] ? column : best;
        }
        correct += best == labels[row] && !isnan(values[best]);
    }
    return correct;
}

bool pk_mlp_evaluate(const pk_mlp_shape *shape, const float *parameters, const pk_mlp_batch *data,
                     pk_mlp_score *score, pk_error *error)
{
    float *scratch = checked_scratch(shape, data, EVALUATION_SLICE, error);
    if (!scratch) {
        return false;
    }
    pk_dense dense = {.backend = &backend};
    double loss = 0;
    size_t correct = 0;
    for (size_t first = 0; first < data->count; first += EVALUATION_SLICE) {
        pk_mlp_batch slice = {PK_MIN(data->count - first, EVALUATION_SLICE),
                              data->inputs + first * shape->widths[0], data->labels + first};
        pk_matrix logits = pk_dense_forward(&dense, shape, parameters, &slice, scratch);
        correct += count_correct(logits, slice.labels);
        pk_cpu_cross_entropy(&dense, logits, slice.labels, scratch);
        loss += total_loss(scratch, slice.count);
    }
    *score = (pk_mlp_score){loss / (double)data->count, (double)correct / (double)data->count};
    free(scratch);
    return true;
}
