/* What is known of a device before its timings are fitted, and whether they agree with that. */
#pragma once

#include "scenario/profile.h"
#include "tools/calibrate/kernels/timing_table.h"

/* The profile that `like` names, or else the shipped one that the GPU's name stands for, with the
 * --set `overrides`. For an unknown GPU it has no parts, and `has_costs` is false. */
bool pd_device_base(const char *gpu, const char *like, const char *const *overrides,
                    PdProfile *base, GError **error);

/* Refuses the first timing that is faster than the device's peaks allow, and tables that are far
 * too slow for it. */
bool pd_timings_check_peaks(const GArray *timings, const PdProfile *base, GError **error);
