/* Fits the rates of one part of a model. */
#pragma once

#include "kernels/cost.h"

/* The rows are all of that part. An MLP's steps need the model's `update` to be settled. */
bool pk_fit_part(pk_cost_model *model, pk_kernel kernel, const pk_measurement *const *rows,
                 size_t count, pk_error *error);
