/* Loads what real learners train on. */
#pragma once

#include "scenario/scenario.h"

/* Fills in each real learner's data, and its workload's count of samples. It may load the BLAS, so
 * it is for a simulation's own process. */
bool pd_training_data_load(const PdScenario *scenario, GError **error);
