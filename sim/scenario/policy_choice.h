/* A policy with its options. */
#pragma once

#include "base/error.h"

#include <paddock/policy.h>

typedef struct {
    const PdPolicy *policy;
    void *initial_state;
    PdPlace place;
} PdPolicyChoice;
