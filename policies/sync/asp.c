/* Asynchronous parallel: nobody waits. */
#include <paddock/sync.h>

static bool may_start(void *state, const PdSyncView *view, int worker)
{
    (void)state, (void)view, (void)worker;
    return true;
}

static void set_rules(const void *state, PdSyncRules *rules)
{
    (void)state;
    rules->staleness = PD_UNBOUNDED;
}

static const PdSyncHooks hooks = {.may_start = may_start, .rules = set_rules};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_SYNC, hooks),
    .name = "asp",
    .summary = "No barrier: each gradient is applied as it arrives",
    .source = "Textbook",
};
