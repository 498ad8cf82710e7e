/* Asking for a GPU that is not there, in a build with CUDA or without. */
#include <stdlib.h>

#include "kernels/dense.h"
#include "tests/check.h"
#include "tests/replay.h"

static void factorising_is_an_error(void)
{
    pk_ratings ratings = replay_ratings(PK_GRAPH_ROAD, 10, 10, 20);
    pk_mf_options options = pk_mf_default_options();
    const pk_mf_backend *backend = pk_mf_gpu(&test_error);
    CHECK(!backend || !pk_mf_trainer_new(backend, &ratings, NULL, &options, &test_error));
    CHECK(test_error_says(PK_ERROR_DEVICE, "no usable GPU"));
}

static void the_dense_step_is_an_error(void)
{
    pk_dense dense;
    const pk_dense_backend *backend = pk_dense_gpu(&test_error);
    CHECK(!backend || !pk_dense_open(&dense, backend, 0, &test_error));
    CHECK(test_error_says(PK_ERROR_DEVICE, "no usable GPU"));
}

int main(void)
{
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    RUN(factorising_is_an_error);
    RUN(the_dense_step_is_an_error);
    return test_finish();
}
