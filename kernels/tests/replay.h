/* Holds a factorisation back end to the plain C update, applied serially in the order that the back
 * end says its updates took effect. */
#pragma once

#include "kernels/mf.h"

/* Rounding differs by about 1e-7 an update. One lost update is about the step, 1e-2. */
#define REPLAY_TOLERANCE 1e-4

typedef struct {
    bool applied_each_once;
    double parameter_gap; /* the largest, in any epoch; NaN if there was one */
    double rmse_gap;      /* of the last epoch's report, from the plain C RMSE */
    uint64_t conflicts;
    pk_schedule schedule;
    float *parameters; /* at the end; a test_array */
    size_t parameter_count;
} replay_result;

/* Ratings in a test_array. There are none if they could not be made. */
pk_ratings replay_ratings(pk_graph_kind kind, uint32_t users, uint32_t items, size_t count);

/* Trains for `options.epochs`. On false, see test_error. */
bool replay_training(const pk_mf_backend *backend, const pk_ratings *ratings, pk_mf_options options,
                     replay_result *result);
