/* A policy for tests: once it sees traffic it offloads and sets a limit, legal or not. */
#include <paddock/contention.h>

static void choose(void *state, const PdContentionView *view, PdRemedy *remedy)
{
    if (view->rdma_rate > 0) {
        *remedy = (PdRemedy){.offload = true, .limit = *(const double *)state};
    }
}

static const PdOption options[] = {
    {"limit", PD_OPTION_NUMBER, 0, "0", -1, 1e15, "In bytes a second", NULL},
    {0},
};

static const PdContentionHooks hooks = {choose};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_CONTENTION, hooks),
    .name = "late",
    .summary = "Offloads once it sees traffic",
    .state_size = sizeof(double),
    .options = options,
};
