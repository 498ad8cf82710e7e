/* Reads a scenario's disturbances, and the names of the GPUs that a scenario refers to. */
#pragma once

#include "formats/node.h"
#include "scenario/scenario.h"

/* The scenario's platform must have been read. */
bool pd_disturbances_read(const PdNode *list, PdScenario *scenario, GError **error);

/* Appends the GPUs of an index, a name, a range such as 4-7, or a list of those. */
bool pd_gpus_read(const PdNode *node, const PdPlatform *platform, GArray *gpus, GError **error);
