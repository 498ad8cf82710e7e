/* One training job: its workers, policies, exchange and learner. A step is done when every
 * worker has finished that many iterations. */
#pragma once

#include "learn/learner.h"
#include "train/batching.h"
#include "train/exchange.h"
#include "train/instance.h"

struct PdJob {
    PdWorld *world;
    const PdJobSpec *spec;
    int index;

    PdWorker *workers; /* by id */
    int members;
    PdWorker **member; /* this and the next three go by a member's index */
    int *id, *batch;
    int64_t *iteration;
    int at_step; /* members that have done no more iterations than `step` */

    PdExchange *exchange;
    PdBatching *batching;
    PdInstance *sync;
    PdLearner *learner; /* NULL if the workload has none */
    PdTimer resume;     /* set while controllers hold the workers */

    int64_t step, rebalances;
    double samples;
    double start_s, end_s, step_start_s, step_start_samples;
    double control_s, step_control_s;
    double target;
    bool reached;
    const char *ended_by; /* NULL while it runs */
};

PdJob *pd_job_new(PdWorld *world, int index);
void pd_job_free(PdJob *job);

/* An instance whose events are recorded as the job's. */
PdInstance *pd_job_start_policy(PdJob *job, const PdPolicyChoice *choice);

/* For exchanges. Release may end the job or begin new iterations, so it comes last. */
void pd_job_start_worker(PdJob *job, PdWorker *worker);
void pd_job_apply(PdJob *job, const PdGradient *gradients, int count);
void pd_job_release(PdJob *job, PdWorker *const *workers, int count);

/* NAN if the size of the data is unknown. */
double pd_job_epoch(const PdJob *job);

/* Appends who waits for what, unless the job has ended. */
void pd_job_describe_stall(const PdJob *job, GString *text);

/* The caller frees its `workers`. */
PdJobResult pd_job_result(const PdJob *job);
