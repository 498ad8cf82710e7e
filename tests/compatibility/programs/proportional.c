/* A batch policy that builds outside Paddock's tree:
 *
 *     cc -shared -fPIC proportional.c -o proportional.so $(pkg-config --cflags --libs paddock)
 *
 * It gives each worker a share in proportion to its smoothed throughput. */
#include <math.h>
#include <paddock/batch.h>

typedef struct {
    double alpha;
    double *throughput; /* samples a second; 0 until measured */
} Proportional;

static void start(void *state, const PdBatchView *view)
{
    Proportional *self = state;
    self->throughput = view->host->alloc(view->host, (size_t)view->workers, sizeof(double));
}

static void observe(void *state, const PdBatchView *view, const PdObservation *seen)
{
    Proportional *self = state;
    for (int i = 0; i < view->workers; i++) {
        double rate = self->throughput[i] > 0 ? self->alpha : 1;
        self->throughput[i] += rate * (seen->batch[i] / seen->compute_s[i] - self->throughput[i]);
    }
}

static void decide(void *state, const PdBatchView *view, PdBatchDecision *decision)
{
    const Proportional *self = state;
    double total = 0;
    for (int i = 0; i < view->workers; i++) {
        total += self->throughput[i];
    }
    /* Each worker gets one sample, and its share of those that are left. */
    int left = view->global - view->workers;
    for (int i = 0; total > 0 && i < view->workers; i++) {
        int share = i + 1 < view->workers ? (int)round(left * self->throughput[i] / total) : left;
        decision->batch[i] = 1 + share;
        left -= share;
        total -= self->throughput[i];
    }
}

static const PdOption options[] = {
    {"alpha", PD_OPTION_FRACTION, offsetof(Proportional, alpha), "0.2", 0.001, 1,
     "The newest step's weight in a worker's throughput", NULL},
    {0},
};

static const PdBatchHooks hooks = {.start = start, .observe = observe, .decide = decide};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_BATCH, hooks),
    .name = "proportional",
    .summary = "Shares in proportion to smoothed throughput",
    .source = "An example",
    .state_size = sizeof(Proportional),
    .options = options,
};
