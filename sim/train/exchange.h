/* How a job's gradients are combined. An exchange calls pd_job_apply for each update, and
 * pd_job_release for the workers whose iterations that ends. */
#pragma once

#include "train/worker.h"

typedef struct PdExchange PdExchange;

typedef struct {
    /* The worker may begin an iteration: get it ready, then call pd_job_start_worker. */
    void (*admit)(PdExchange *exchange, PdWorker *worker);
    /* Its gradient is whole. */
    void (*computed)(PdExchange *exchange, PdWorker *worker);
    /* A computing worker will finish at another time than it would have. */
    void (*speed_changed)(PdExchange *exchange);
    /* Between steps: lets policies react. Returns the simulated time that this costs. */
    double (*control)(PdExchange *exchange);
    /* A step's true time on an idle network, without jitter. */
    double (*step_s)(PdExchange *exchange, const PdPassCurve *curves, const int *batch);
    /* Finds all the routes that a step needs, if it has not yet, and returns who holds them. */
    const PdRouter *(*routes)(PdExchange *exchange);
    /* Cancels all that is under way. */
    void (*free)(PdExchange *exchange);
} PdExchangeClass;

struct PdExchange {
    const PdExchangeClass *class;
};

PdExchange *pd_allreduce_exchange_new(PdJob *job);
PdExchange *pd_server_exchange_new(PdJob *job);
