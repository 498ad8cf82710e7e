/* Reads a real job's CSV log of compute times. */
#pragma once

#include "formats/node.h"

/* Turns a job's log of compute times by step and rank into a trace's document. Each time is
 * divided by the median of its pipeline stage. `most_steps` and `most_ranks` may be 0 for all. */
PdNode *pd_stragglers_import(const char *path, int most_steps, int most_ranks, GError **error);
