/* One GPU's part in a job: it computes at a speed that can change, and accounts for its time. */
#pragma once

#include "train/pauses.h"
#include "train/world.h"

typedef struct PdJob PdJob;

/* Held is waiting outside an iteration. */
typedef enum {
    PD_HELD,
    PD_COMPUTING,
    PD_PUSHING,
    PD_WAITING,
    PD_RECEIVING,
} PdActivity;

struct PdWorker {
    PdJob *job;
    int id;
    int index; /* among the job's members; -1 if it is none */
    int gpu;
    const PdComputeModel *model;
    bool holds_state; /* its copy of the parameters is alive and up to date */

    bool idle;                    /* between iterations */
    int batch;                    /* the samples that it answers for and that are not yet applied */
    int64_t iteration;            /* counted from 0 */
    double started_s, computed_s; /* when it began, and how long it has computed since */
    double factor;                /* on this iteration's work, from jitter and traces */

    /* Of the iteration that has ended, until it is recorded. */
    bool has_record;
    int last_batch, staleness;

    double slowdown;
    double work_s; /* left as of `work_since_s`, at full speed */
    double work_since_s;
    double last_pass_s; /* the work of the pass whose backward half fills the buckets */
    PdTimer timer;
    bool has_left_measurements; /* a pass was larger or smaller than any that was measured */

    PdActivity activity;
    double activity_since_s;
    double paused_before_s[PD_PAUSE_KINDS]; /* the job's totals when it was last held */
    double spent_s[PD_ACCOUNTS], pushed_s;  /* since the last record */
    double total_s[PD_ACCOUNTS];
};

void pd_worker_init(PdWorker *worker, PdJob *job, int id, int gpu);

/* Books the time since the last switch to the old activity. */
void pd_worker_switch(PdWorker *worker, PdActivity activity);

/* Adds all its time until now to `sums_s`, by account. */
void pd_worker_add_accounts(const PdWorker *worker, double sums_s[PD_ACCOUNTS]);

void pd_worker_begin_iteration(PdWorker *worker, int64_t iteration, int batch);

/* Computes on some samples, then tells the job's tasks. */
void pd_worker_compute(PdWorker *worker, int samples);

/* Stops computing, and forgets its samples. */
void pd_worker_abandon(PdWorker *worker);

/* End makes it idle. Close records the iteration that has ended, if it has not been recorded. */
void pd_worker_end_iteration(PdWorker *worker);
void pd_worker_close_iteration(PdWorker *worker);

void pd_worker_set_slowdown(PdWorker *worker, double slowdown);

/* When `work_s` will be left to do, at the present speed. The past if it is less already. */
static inline double pd_worker_time_with_left(const PdWorker *worker, double work_s)
{
    double to_do_s = worker->work_s - work_s;
    return worker->work_since_s + (to_do_s > 0 ? to_do_s * worker->slowdown : 0);
}
