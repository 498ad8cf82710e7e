/* A policy with its options. */
#pragma once

#include "base/error.h"

#include <paddock/policy.h>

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
