#pragma once

#include "kernels/cost.h"

/* Multiplies the times of compute and of memory. What a call or a barrier costs stays. */
void pk_rates_scale(pk_cost_rates *rates, double compute, double memory);
