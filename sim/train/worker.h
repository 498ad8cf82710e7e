/* One GPU's part in a job: it computes at a speed that can change, and accounts for its time. */
#pragma once

#include "train/world.h"

typedef struct PdJob PdJob;

/* Held is waiting outside an iteration, for a controller. */
typedef enum {
    PD_HELD,
    PD_COMPUTING,
    PD_PUSHING,
    PD_WAITING,
    PD_RECEIVING,
    PD_ACTIVITIES
} PdActivity;

struct PdWorker {
    PdJob *job;
    int id;
    int index; /* among the job's present members */
    int gpu;
    const PdComputeModel *model;

    bool idle; /* between iterations */
    int batch; /* of the iteration under way, or the last */
    double started_s;

    double slowdown;
    double work_s; /* left as of `work_since_s`, at full speed */
    double work_since_s;
    double last_pass_s; /* the work of the pass whose backward half fills the buckets */
    PdTimer timer;

    PdActivity activity;
    double activity_since_s;
    double spent_s[PD_ACTIVITIES]; /* in this iteration */
    double total_s[PD_ACTIVITIES];
};

void pd_worker_init(PdWorker *worker, PdJob *job, int id, int gpu);

/* Books the time since the last switch to the old activity. */
void pd_worker_switch(PdWorker *worker, PdActivity activity);

/* Records the iteration that has just ended, and starts the accounts of the next. */
void pd_worker_close_iteration(PdWorker *worker, int64_t step);

/* Computes the gradient of `batch` samples, then tells the job's exchange. */
void pd_worker_start(PdWorker *worker, int64_t iteration, int batch);

void pd_worker_set_slowdown(PdWorker *worker, double slowdown);

/* When `work_s` will be left to do, at the present speed. The past if it is less already. */
static inline double pd_worker_time_with_left(const PdWorker *worker, double work_s)
{
    double to_do_s = worker->work_s - work_s;
    return worker->work_since_s + (to_do_s > 0 ? to_do_s * worker->slowdown : 0);
}
