/* What `calibrate kernels --json` prints. */
#pragma once

#include "io/json.h"
#include "scenario/profile.h"
#include "tools/calibrate/kernels/table_fit.h"

/* `questions` are the rows of --predict, if any. */
json_t *pd_kernel_report(const PdTableFit *fitted, const PdProfile *base, const GArray *timings,
                         const GArray *questions);
