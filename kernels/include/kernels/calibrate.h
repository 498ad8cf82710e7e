/* Times the kernels on a device, writes the times as a table, and fits a profile to them. */
#pragma once

#include <stdio.h>

#include "kernels/dense.h"
#include "kernels/fit.h"
#include "kernels/mf.h"

enum {
    PK_MAX_TIMINGS = 640,
    PK_MAX_REPEATS = 99
};

typedef struct {
    uint32_t threads; /* as in pk_runtime.describe */
    uint32_t repeats; /* from 1 to PK_MAX_REPEATS */
    /* Larger cases are skipped, and the model is flat beyond those that ran. At least 2 MiB. */
    uint64_t largest_bytes;
    /* If set, called as the work goes on. The calibration then holds all the timings so far. */
    void (*progress)(uint32_t steps_done, uint32_t steps, void *context);
    void *context;
} pk_calibration_options;

/* The sizes of one kernel, in one precision, that the device lacks or failed at. */
typedef struct {
    pk_operation_kind kind;
    pk_precision precision;
    uint32_t sizes;
    pk_error reason; /* of the first */
} pk_omission;

typedef struct {
    pk_device device;
    uint32_t repeats;
    pk_schedule schedule; /* of the factorisations */
    size_t timing_count;
    pk_measurement timings[PK_MAX_TIMINGS];
    size_t omission_count;
    pk_omission omissions[PK_OP_COUNT * PK_PRECISION_COUNT];
    pk_fit fit;
} pk_calibration;

pk_calibration_options pk_calibration_default_options(bool is_gpu);

/* Sets all but the fit. Both back ends must be of one device: pk_dense_cpu with pk_mf_cpu, or the
 * two for the GPU. A kernel that fails becomes an omission, and is an error only if all do. */
bool pk_calibrate(pk_calibration *calibration, const pk_dense_backend *dense,
                  const pk_mf_backend *factorisation, const pk_calibration_options *options,
                  pk_error *error);

/* Sets the fit, from the timings. */
bool pk_calibration_fit(pk_calibration *calibration, pk_error *error);

/* Each flushes what it writes: the timings as CSV, or the fit as a profile. */
bool pk_calibration_write_table(const pk_calibration *calibration, FILE *stream, pk_error *error);
bool pk_calibration_write_profile(const pk_calibration *calibration, FILE *stream, pk_error *error);
