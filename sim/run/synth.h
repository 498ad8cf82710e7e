/* The work behind `paddock synth` and `paddock verify`. */
#pragma once

#include "run/child.h"
#include "scenario/scenario.h"

#include <paddock/synthesis.h>

typedef struct {
    const PdPlatform *platform;
    const PdPolicyChoice *policy;
    PdSynthesisRequest request;
    double bytes;
    const char *plan_path, *model_path; /* to write; either may be NULL */
    bool link_use;
} PdSynthesis;

/* A PdWork for a PdSynthesis. Returns what `synth --json` prints. */
json_t *pd_synthesis_work(void *synthesis, PdPulse *pulse, GError **error);

typedef struct {
    const char *path;
    const PdPlatform *platform; /* to time the plan on; may be NULL */
    double bytes;               /* 0 for the size that the plan was made for */
    bool link_use;
} PdVerification;

/* A PdWork for a PdVerification. Returns what `verify --json` prints, for a wrong plan too. */
json_t *pd_verification_work(void *verification, PdPulse *pulse, GError **error);
