/* EPSP: project when each worker will finish, set each one's parallelism so that the projections
 * meet, and move tasks from stragglers to pioneers. The control law is not public, so it is our
 * own. A worker's parallelism is the number of tasks that it takes in an iteration. */
#pragma once

#include "sync/stale.h"

typedef struct {
    int staleness;
    bool projection, elastic, moves;
    double alpha;

    int global;
    double *task_s; /* each worker's time for a whole task; 0 until measured */
    int *measured;  /* tasks behind that */
    double *weight; /* scratch */
    int *tasks;     /* scratch */
} Epsp;

void projection_observe(void *state, const PdSyncView *view, int worker, int samples,
                        double compute_s);

/* What a worker's next task is expected to take, and when it will have done all that it holds. */
double projected_task_s(const Epsp *self, const PdSyncView *view, int worker);
double projected_finish_s(const Epsp *self, const PdSyncView *view, int worker);

void parallelism_assign(void *state, const PdSyncView *view, int *batch);
bool migration_move(void *state, const PdSyncView *view, int worker, PdMove *move);
