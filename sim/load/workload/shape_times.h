/* Works out a GPU type's times from a workload's shape and the type's profile. */
#pragma once

#include "base/error.h"
#include "scenario/profile.h"
#include "scenario/workload.h"

/* Refuses a model that does not fit, or that needs kernels which the profile lacks. */
bool pd_shape_times(const PdWorkload *workload, const PdProfile *profile, PdComputeModel *model,
                    GError **error);
