/* Synchronisation policies decide when a worker may begin its next iteration, what its gradient
 * weighs, and who does which of an iteration's tasks. Workers go by their place in the view. */
#ifndef PADDOCK_SYNC_H
#define PADDOCK_SYNC_H

#include <paddock/policy.h>

#define PD_UNBOUNDED INT32_MAX

/* What a policy asks of the trainer. All zero is a plain barrier, and anything else needs
 * parameter servers. */
typedef struct PdSyncRules {
    /* How many iterations a worker may lead the slowest by. At 0 an iteration's gradients make one
     * update; above it each is applied as it arrives. */
    int staleness;
    /* At staleness 0, how many of the last gradients are dropped. */
    int backups;
} PdSyncRules;

typedef struct PdSyncView PdSyncView;

struct PdSyncView {
    const PdHost *host;
    int workers;
    const int *id; /* each worker's lasting id */
    double now_s;
    const int64_t *iteration; /* how many iterations each worker has finished */
    int64_t slowest;          /* the least of those */
    const int *batch;         /* the samples that each starts its iterations with */

    /* For policies with the hooks `assign` or `move`, an iteration runs as tasks of `task_size`
     * samples, the last one perhaps fewer. The counts here are in samples. */
    int task_size;
    const bool *open;    /* it has not yet sent its gradient, and so can take more tasks */
    const int *done;     /* in this iteration */
    const int *running;  /* in the task under way; 0 if there is none */
    const int *queued;   /* not yet started; only these can move */
    const int *incoming; /* on their way to it */
    const double *task_started_s;
    /* What moving samples takes on an idle network. */
    double (*transfer_s)(const PdSyncView *view, int from, int to, int samples);
};

typedef struct PdMove {
    int from, to;
    int samples;
} PdMove;

typedef struct PdSyncHooks {
    /* Once, before the first iteration. Optional, like all but `may_start`. */
    void (*start)(void *state, const PdSyncView *view);
    /* Asked when a worker falls idle, and again each time that `slowest` grows. */
    bool (*may_start)(void *state, const PdSyncView *view, int worker);
    /* Asked before the run, from the options alone. */
    void (*rules)(const void *state, PdSyncRules *rules);
    /* The factor on a gradient that is applied alone, `staleness` updates after its pull. */
    double (*weigh)(void *state, const PdSyncView *view, int worker, int samples, int staleness);
    /* Before each step: may change the batches, but not their sum. */
    void (*assign)(void *state, const PdSyncView *view, int *batch);
    /* A task has ended. Its time may be blurred. */
    void (*task_done)(void *state, const PdSyncView *view, int worker, int samples,
                      double compute_s);
    /* Asked after that, until it returns false. True carries out `move`. */
    bool (*move)(void *state, const PdSyncView *view, int worker, PdMove *move);
} PdSyncHooks;

/* The rule of stale synchronous parallel. */
static inline bool pd_is_within(const PdSyncView *view, int worker, int staleness)
{
    return view->iteration[worker] - view->slowest <= staleness;
}

#endif
