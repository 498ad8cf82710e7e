/* What a platform knows of a GPU type's speed. */
#pragma once

#include <kernels/cost.h>

typedef struct {
    const char *gpu_type;
    const char *device; /* its full name; NULL if unknown */
    /* The type whose times it takes from a workload, divided by `speedup`. */
    const char *like;
    double speedup;
    bool has_costs;      /* false if `like` is a type without a profile */
    pk_cost_model costs; /* with the speedup applied */
} PdProfile;

/* Makes its costs those of another device, with these peaks. Measured parts become scaled ones. */
void pd_profile_rescale(PdProfile *profile, pk_peaks peaks);

/* One figure for comparing devices on a model that is known only by its times: the geometric mean
 * of the rates of long fp32 products and of passes over memory. 0 if it lacks either. */
double pd_profile_speed(const PdProfile *profile);
