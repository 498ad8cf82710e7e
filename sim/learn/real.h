/* What a real learner will cost, known before it is made. */
#pragma once

#include "scenario/scenario.h"

/* The most copies of the parameters that the job's learner holds at once, counting gradients and
 * momentum. `keeps_checkpoint` says that a saved learner is kept beside it. */
int pd_real_learner_copies(const PdJobSpec *job, bool keeps_checkpoint);
