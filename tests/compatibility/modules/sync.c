/* Stale synchronous parallel, with its bound as an option. */
#include <paddock/sync.h>

static bool may_start(void *lead, const PdSyncView *view, int worker)
{
    return pd_is_within(view, worker, *(const int *)lead);
}

static void rules(const void *lead, PdSyncRules *wanted)
{
    wanted->staleness = *(const int *)lead;
}

static const PdOption options[] = {
    {"lead", PD_OPTION_COUNT, 0, PD_REQUIRED, 0, 100, "The most iterations to lead by", NULL},
    {0},
};

static const PdSyncHooks hooks = {.may_start = may_start, .rules = rules};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_SYNC, hooks), .name = "old-sync", .summary = "A bounded lead",
    .state_size = sizeof(int),        .options = options,
};
