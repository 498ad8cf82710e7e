/* Times the kernels on a device, fits a cost model to the times, and writes it as a profile. */
#pragma once

#include <stdio.h>

#include "kernels/dense.h"
#include "kernels/fit.h"
#include "kernels/mf.h"

enum {
    PK_MAX_TIMINGS = 192,
    PK_MAX_REPEATS = 99
};

typedef struct {
    uint32_t threads; /* as in pk_runtime.describe */
    uint32_t repeats; /* from 1 to PK_MAX_REPEATS */
    /* Larger cases are skipped, and the model is flat beyond those that ran. At least 2 MiB. */
    uint64_t largest_bytes;
    /* If set, called after each sweep over all the cases. */
    void (*progress)(uint32_t sweeps_done, uint32_t sweeps, void *context);
    void *context;
} pk_calibration_options;

typedef struct {
    pk_device device;
    uint32_t repeats;
    pk_schedule schedule; /* of the factorisations */
    pk_fit fit;
    size_t timing_count;
    pk_measurement timings[PK_MAX_TIMINGS];
} pk_calibration;

pk_calibration_options pk_calibration_default_options(void);

/* Both back ends must be of one device: pk_dense_cpu with pk_mf_cpu, or the two for the GPU. */
bool pk_calibrate(pk_calibration *calibration, const pk_dense_backend *dense,
                  const pk_mf_backend *factorisation, const pk_calibration_options *options,
                  pk_error *error);

/* Writes its profile. */
bool pk_calibration_write(const pk_calibration *calibration, FILE *stream, pk_error *error);
