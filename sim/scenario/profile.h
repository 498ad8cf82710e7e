/* What a platform knows of a GPU type's speed. */
#pragma once

#include <kernels/cost.h>

typedef struct {
    const char *gpu_type;
    /* The type whose times it takes from a workload, divided by `speedup`. */
    const char *like;
    double speedup;
    bool has_costs;      /* false if `like` is a type without a profile */
    pk_cost_model costs; /* in fp32, with the speedup applied */
    /* How much faster products are in mixed precision; 0 if unknown. */
    double tensor_speedup;
} PdProfile;
