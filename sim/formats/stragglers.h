/* Straggler traces: how much slower than usual each rank was in each step. */
#pragma once

#include "formats/node.h"
#include "scenario/disturbance.h"

/* Reads a trace: a shipped name, the path of a trace or of a job's log, or a map. The first three
 * are replaced by a map. */
bool pd_stragglers_read(PdNode *node, PdStragglerTrace *trace, GError **error);
