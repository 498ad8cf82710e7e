/* After its first observation, gives each worker a batch in proportion to its speed. */
#include <paddock/batch.h>

typedef struct {
    double *per_s; /* samples */
    double all_per_s;
} State;

static void start(void *state, const PdBatchView *view)
{
    State *self = state;
    self->per_s = view->host->alloc(view->host, (size_t)view->workers, sizeof(double));
}

static void observe(void *state, const PdBatchView *view, const PdObservation *seen)
{
    State *self = state;
    for (int worker = 0; view->step == 1 && worker < view->workers; worker++) {
        self->per_s[worker] = seen->batch[worker] / seen->compute_s[worker];
        self->all_per_s += self->per_s[worker];
    }
}

static void decide(void *state, const PdBatchView *view, PdBatchDecision *decision)
{
    const State *self = state;
    for (int worker = 0; self->all_per_s > 0 && worker < view->workers; worker++) {
        decision->batch[worker] = (int)(view->global * self->per_s[worker] / self->all_per_s + 0.5);
    }
}

static const PdBatchHooks hooks = {.start = start, .observe = observe, .decide = decide};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_BATCH, hooks),
    .name = "old-batch",
    .summary = "Batches in proportion to the first step's speeds",
    .state_size = sizeof(State),
};
