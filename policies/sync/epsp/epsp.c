#include "sync/epsp/epsp.h"

static void start(void *state, const PdSyncView *view)
{
    Epsp *self = state;
    size_t workers = (size_t)view->workers;
    self->task_s = view->host->alloc(view->host, workers, sizeof(double));
    self->measured = view->host->alloc(view->host, workers, sizeof(int));
    self->weight = view->host->alloc(view->host, workers, sizeof(double));
    self->tasks = view->host->alloc(view->host, workers, sizeof(int));
    for (size_t i = 0; i < workers; i++) {
        self->global += view->batch[i];
    }
}

/* Under slack, the gradients of one iteration add up to one step on the global batch. */
static double weigh(void *state, const PdSyncView *view, int worker, int samples, int staleness)
{
    (void)view, (void)worker, (void)staleness;
    return (double)samples / ((const Epsp *)state)->global;
}

static const PdOption options[] = {
    STALENESS_OPTION("0"),
    {"projection", PD_OPTION_FLAG, offsetof(Epsp, projection), "true", 0, 0,
     "Project from recent and overdue tasks; otherwise from the mean rate since the start", NULL},
    {"elastic", PD_OPTION_FLAG, offsetof(Epsp, elastic), "true", 0, 0,
     "Set each worker's number of tasks", NULL},
    {"moves", PD_OPTION_FLAG, offsetof(Epsp, moves), "true", 0, 0, "Move tasks within an iteration",
     NULL},
    {"alpha", PD_OPTION_FRACTION, offsetof(Epsp, alpha), "0.6", 0.001, 1,
     "The newest task's weight in a worker's rate; assumed", NULL},
    {0},
};

static const PdSyncHooks hooks = {start,         stale_may_start,    stale_rules,
                                  weigh,         parallelism_assign, projection_observe,
                                  migration_move};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_SYNC, hooks),
    .name = "epsp",
    .summary = "Elastic parallelism and task moves, under enforced or slack synchronisation",
    .source = "Zhou and others, IEEE Computer 2021",
    .flags = PD_RECONSTRUCTION,
    .state_size = sizeof(Epsp),
    .options = options,
};
