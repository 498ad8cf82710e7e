/* Device memory on which to time the dense kernels, for calibrations and benchmarks. */
#pragma once

#include "calibrate/cases.h"

typedef struct {
    pk_dense *dense;
    pk_arena arena;
    float *parameters;
    float *gradient;
    float *velocity;
    float *inputs;
    float *scratch;
    uint32_t *labels;
} pk_rig;

/* Makes room for the largest of the cases. Clear the arena whether or not this succeeds. */
bool pk_rig_prepare(pk_rig *rig, pk_dense *dense, const pk_case *cases, size_t case_count,
                    pk_error *error);

/* The time of one MLP step, update or reduction, after a warm-up: the best of a few windows, each
 * long enough for the clock. */
bool pk_rig_time(pk_rig *rig, pk_kernel kernel, const pk_case *recipe, double *time_s,
                 pk_error *error);
