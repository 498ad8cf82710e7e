/* Estimates a GPU type's times from those that a workload has for the most similar type. */
#pragma once

#include "base/error.h"
#include "scenario/platform.h"
#include "scenario/workload.h"

/* Leaves `model->gpu_type` NULL if no type with times has a profile within ten times the speed. The
 * profile's `speedup` is not applied. */
bool pd_nearest_times(const PdWorkload *workload, const PdPlatform *platform,
                      const PdProfile *profile, PdComputeModel *model, GError **error);
