/* The hooks of stale synchronous parallel, for a state that begins with its bound. */
#pragma once

#include <paddock/sync.h>

#define STALENESS_OPTION(preset)                                                                   \
    {                                                                                              \
        "staleness", PD_OPTION_COUNT, 0, preset, 0, 1e6,                                           \
            "Iterations by which a worker may lead the slowest; 0 is a barrier", NULL              \
    }

static inline bool stale_may_start(void *state, const PdSyncView *view, int worker)
{
    return pd_is_within(view, worker, *(int *)state);
}

static inline void stale_rules(const void *state, PdSyncRules *rules)
{
    rules->staleness = *(const int *)state;
}
