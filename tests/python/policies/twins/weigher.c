/* Lets workers lead, and weighs their gradients. Twin: weigher.py. */
#include <paddock/sync.h>

typedef struct {
    int lead;
    double decay;
} Weigher;

static void set_rules(const void *state, PdSyncRules *rules)
{
    rules->staleness = ((const Weigher *)state)->lead;
}

static bool may_start(void *state, const PdSyncView *view, int worker)
{
    return pd_is_within(view, worker, ((const Weigher *)state)->lead);
}

static double weigh(void *state, const PdSyncView *view, int worker, int samples, int staleness)
{
    const Weigher *self = state;
    view->host->event(view->host, "weighed", worker, samples);
    return view->host->uniform(view->host) / (1 + self->decay * staleness);
}

static const PdOption options[] = {
    {"lead", PD_OPTION_COUNT, offsetof(Weigher, lead), "1", 0, 10, "In iterations", NULL},
    {"decay", PD_OPTION_NUMBER, offsetof(Weigher, decay), "0.5", 0, 10, "Of weights", NULL},
    {0},
};

static const PdSyncHooks hooks = {.rules = set_rules, .may_start = may_start, .weigh = weigh};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_SYNC, hooks), .name = "weigher",  .summary = "Stale gradients count less",
    .state_size = sizeof(Weigher),    .options = options,
};
