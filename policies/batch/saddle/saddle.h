/* SADDLE: one event-driven loop that scales the global batch, balances throughput and rides out
 * stragglers. The paper's equations and gains are not public, so these are our own.
 *
 * A worker is expected to take its learnt time, times its straggler factor, times its PID trim.
 * Each part explains errors of its own size and speed: the curve lasting ones, the factor sudden
 * large ones, and the trim small drifts that the curve's long memory is slow to follow. */
#pragma once

#include "batch/common/learnt.h"
#include "batch/common/noise.h"
#include "batch/common/split.h"

typedef struct {
    bool scale, balance, stragglers, pid;
    double dead_band;
    double z, alpha;
    int patience;
    double kp, ki, kd;
    double smoothing, hysteresis;
} Options;

typedef struct {
    double factor; /* 1 outside an episode */
    double error;  /* smoothed, against the learnt time and the factor */
    int steps;     /* in the episode; 0 outside one */
    int evidence;  /* measurements behind the factor */
} Episode;

typedef struct {
    double error, integral; /* the first is smoothed */
    double output;
} Pid;

typedef struct {
    Learnt learnt;
    Episode episode;
    Pid pid;
    int last_batch;
    double last_s;
    double error; /* of the last step, against all that was expected; 0 if nothing was */
} Worker;

typedef struct {
    Options options;
    Worker *worker;
    PdPassCurve *curve; /* what is expected of each worker */
    int *proposal;
    double *weight; /* scratch */

    double jitter_variance, jitter_evidence;
    double selection; /* how many deviations the largest of the workers' errors is, by chance */
    int steps_seen;   /* with the present batches */
    int next_review;  /* in those steps */
    int64_t changed_step;
    bool alarmed;

    Noise noise;
    double overhead_s; /* of a step, beyond its slowest worker's time */
    double reviewed_scale;
    int64_t reviewed_step;
    int largest_global;
    bool has_probed;
    double best_probed_rate;
} Saddle;

static inline double jitter_of(const Saddle *self)
{
    return sqrt(self->jitter_variance);
}

/* Watches one worker's step, which took `ratio` times its learnt time. `doubt` is the deviation
 * of that learnt time. Returns true if the step must be kept out of the learnt curve. */
bool straggler_observe(Saddle *self, const PdBatchView *view, int worker, double ratio,
                       double doubt);

/* Moves every worker's trim by its error from the mean. */
void pid_observe(Saddle *self, int workers);

/* Puts a split of `global` in `proposal`. */
void balance_split(Saddle *self, const PdBatchView *view, int global);

/* Whether the proposal gains more over the present split than noise could explain. */
bool balance_is_better(const Saddle *self, const PdBatchView *view);

/* The global batch with the most progress a second, or the present one if that is nearly as good.
 */
int scale_choose(Saddle *self, const PdBatchView *view, int present);

/* Rounds a probe's batches to powers of two, where real curves have their dips, if the range of
 * global batches allows it. Returns their sum. */
int scale_round_probe(Saddle *self, const PdBatchView *view, int global);
