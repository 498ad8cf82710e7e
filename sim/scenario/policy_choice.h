/* A policy with its options. */
#pragma once

#include "base/error.h"

#include <paddock/allreduce.h>
#include <paddock/batch.h>
#include <paddock/contention.h>
#include <paddock/sync.h>
#include <string.h>

typedef struct PdPolicyChoice PdPolicyChoice;

/* Opens files on a policy's behalf, which the trainer never does itself. */
typedef struct {
    /* A shipped policy with its default options. The caller frees `initial_state`. */
    bool (*choose)(const char *name, PdPolicyKind kind, PdPolicyChoice *choice, GError **error);
    PdPlan *(*read_plan)(const char *path, const PdGroup *group, GError **error);
} PdPolicyLoader;

struct PdPolicyChoice {
    const PdPolicy *policy;
    void *initial_state;
    PdPlace place;
    const PdPolicyLoader *loader;
};

typedef union {
    PdBatchHooks batch;
    PdSyncHooks sync;
    PdAllreduceHooks allreduce;
    PdContentionHooks contention;
} PdHooks;

/* Hooks that the module is too old to have are NULL. */
static inline PdHooks pd_policy_hooks(const PdPolicy *policy)
{
    PdHooks hooks;
    memset(&hooks, 0, sizeof hooks);
    memcpy(&hooks, policy->hooks, MIN(policy->hooks_size, sizeof hooks));
    return hooks;
}
