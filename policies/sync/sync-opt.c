/* A barrier with backup workers: the first N of N + b gradients make the update. */
#include <paddock/sync.h>

static bool may_start(void *state, const PdSyncView *view, int worker)
{
    (void)state;
    return pd_is_within(view, worker, 0);
}

static void set_rules(const void *state, PdSyncRules *rules)
{
    rules->backups = *(const int *)state;
}

static const PdOption options[] = {
    {"backups", PD_OPTION_COUNT, 0, "1", 0, 1e6, "How many of the last gradients are dropped",
     NULL},
    {0},
};

static const PdSyncHooks hooks = {.may_start = may_start, .rules = set_rules};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_SYNC, hooks),
    .name = "sync-opt",
    .summary = "A barrier that drops the slowest gradients",
    .source = "Synchronous optimisation with backup workers, as we recall it",
    .flags = PD_RECONSTRUCTION,
    .state_size = sizeof(int),
    .options = options,
};
