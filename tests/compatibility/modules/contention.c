/* Holds the streams of a node with cores to a fixed rate. */
#include <paddock/contention.h>

static void choose(void *state, const PdContentionView *view, PdRemedy *remedy)
{
    (void)state;
    bool is_sane = view->cores > 0 && view->node < view->nodes;
    *remedy = (PdRemedy){.limit = is_sane ? 1e8 : 0, .lasting = true};
}

static const PdContentionHooks hooks = {.choose = choose};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_CONTENTION, hooks),
    .name = "old-contention",
    .summary = "A limit of 100 MB/s",
};
