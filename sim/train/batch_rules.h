/* What every batch policy's decision must obey, in a simulation or in a real job. */
#pragma once

#include "train/instance.h"

/* Fails, and blames the policy, if `batch` breaks a rule. */
bool pd_batches_check(const PdInstance *policy, const PdBatchView *view, const int *batch,
                      bool has_barrier, GError **error);
