/* Changes a node's remedy at random, and shows what it sees as events. Twin: fickle.py. */
#include <paddock/contention.h>

typedef struct {
    double limit;
} Fickle;

static void choose(void *state, const PdContentionView *view, PdRemedy *remedy)
{
    const Fickle *self = state;
    const PdHost *host = view->host;
    if (view->now_s == 0) {
        const PdCounterSamples *samples = view->calibration(view);
        host->event(host, samples->name[1], -1,
                    samples->per_s[samples->counters + 1] * samples->slowdown[samples->rows - 1]);
    }
    host->event(host, view->counter_name[0], -1, view->counter_per_s[0] * view->utilisation);
    host->event(host, "load", -1, view->rdma_rate / view->cores + view->busy_cores + view->nodes);
    if (host->uniform(host) < 0.5) {
        remedy->reserve_core = !remedy->reserve_core;
    } else {
        remedy->limit = remedy->limit > 0 ? 0 : self->limit;
    }
    remedy->lasting = view->node == 1 && view->now_s > 2;
}

static const PdOption options[] = {
    {"limit", PD_OPTION_BANDWIDTH, offsetof(Fickle, limit), "1GB/s", 1, 1e12, "When on", NULL},
    {0},
};

static const PdContentionHooks hooks = {.choose = choose};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_CONTENTION, hooks), .name = "fickle",   .summary = "Remedies at random",
    .state_size = sizeof(Fickle),           .options = options,
};
