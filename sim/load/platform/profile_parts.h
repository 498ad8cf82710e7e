/* Reads a profile's `kernels`. */
#pragma once

#include "io/node.h"

#include <kernels/cost.h>

/* Each rate that `map` gives replaces the model's. A part that names no origin gets `origin`. */
bool pd_profile_parts_read(PdNode *map, pk_origin origin, pk_cost_model *model, GError **error);

/* Sets a part's source to as much of the text as leaves room to say how it was scaled. */
void pd_part_set_source(pk_cost_part *part, const char *text);
