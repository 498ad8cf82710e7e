/* The sizes at which a calibration times the kernels. */
#pragma once

#include "kernels/calibrate.h"

typedef struct {
    uint32_t users, items, rank;
} pk_mf_shape;

/* How to run what a pk_operation describes. Only the kernel's own shape is set. */
typedef struct {
    pk_mlp_shape mlp;
    pk_mf_shape factorisation;
    size_t count; /* samples, ratings or floats */
} pk_case;

/* Appends to the calibration's timings, all but the times, and fills `cases` alongside. */
void pk_cases_list(pk_calibration *calibration, uint64_t largest_bytes,
                   pk_case cases[PK_MAX_TIMINGS]);
