/* The loop between a job and its batch policy: measurements in, checked batches out. */
#pragma once

#include "train/worker.h"

typedef struct PdBatching PdBatching;

/* Starts the policy, and gives the job's members equal shares of `global`. */
PdBatching *pd_batching_new(PdJob *job, int global);
void pd_batching_free(PdBatching *batching);

/* Measures the step that has just ended. */
void pd_batching_observe(PdBatching *batching);

/* Lets the policy set the job's batches. Returns the simulated time that this costs. */
double pd_batching_decide(PdBatching *batching);
