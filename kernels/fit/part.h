/* Fits the rates of one part of a model. */
#pragma once

#include "fit/reach.h"

typedef struct {
    pk_kernel kernel;
    const pk_measurement *const *rows; /* all of that part */
    size_t count;
    pk_reach reach;
    /* Stands in for the rates that are out of the rows' reach. If it is absent, they are the best
     * that any row achieved. */
    const pk_cost_part *expected;
} pk_part_rows;

/* An MLP's steps need the model's `update` to be settled. */
bool pk_fit_part(pk_cost_model *model, const pk_part_rows *part, pk_error *error);
