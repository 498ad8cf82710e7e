/* Straggler traces: how much slower than usual each rank was in each step. */
#pragma once

#include "formats/node.h"
#include "scenario/disturbance.h"

/* Turns a job's log of compute times by step and rank into a trace's document. Each time is
 * divided by the median of its pipeline stage. `most_steps` and `most_ranks` may be 0 for all. */
PdNode *pd_stragglers_import(const char *path, int most_steps, int most_ranks, GError **error);

/* Reads a trace: a shipped name, the path of a trace or of such a log, or a map. The first three
 * are replaced by a map. */
bool pd_stragglers_read(PdNode *node, PdStragglerTrace *trace, GError **error);
