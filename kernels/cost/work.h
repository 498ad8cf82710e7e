/* Counts that both the work and its padding need. */
#pragma once

#include "kernels/cost.h"

double pk_value_bytes(pk_precision precision);

/* The scores that are computed if queries and keys are taken in blocks of this many. */
double pk_attention_scores(const pk_operation *attention, double block);
