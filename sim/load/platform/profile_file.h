/* Reads device profiles, measured or from a datasheet, and a platform's `profiles`. */
#pragma once

#include "io/node.h"
#include "scenario/platform.h"

/* `map` may be NULL. The files that it names are inlined in it, without their timings, so that a
 * saved scenario needs none of them. */
bool pd_profiles_read(PdNode *map, PdPlatform *platform, GError **error);

/* One profile that stands alone. */
bool pd_profile_read(PdNode *map, const char *gpu_type, PdProfile *profile, GError **error);

/* NULL if the platform lists none for the type. */
const PdProfile *pd_profile_listed(const PdPlatform *platform, const char *gpu_type);

/* The shipped profile of that name. `has_costs` is false if there is none. A variant such as
 * h100-pcie has its own costs, and is like its model with the ratio of their peaks as `speedup`: so
 * times that were measured on the model serve it too. */
bool pd_profile_shipped(const char *gpu_type, PdProfile *profile, GError **error);
