/* A calibration under way, and its two ways of timing. */
#pragma once

#include "calibrate/rig.h"
#include "kernels/calibrate.h"

typedef struct {
    pk_operation operation;
    pk_mf_trainer *trainer; /* of a factorisation, once it has started */
    bool is_omitted;
    uint32_t repeats; /* so far */
    double times_s[PK_MAX_REPEATS];
} pk_case;

typedef struct {
    pk_calibration *calibration;
    const pk_calibration_options *options;
    const pk_mf_backend *factorisation;
    pk_rig rig;
    size_t case_count;
    pk_case cases[PK_MAX_TIMINGS];
} pk_survey;

/* Each gives every case its times or omits it: the first on a CPU, and the second on a GPU. */
void pk_survey_in_bursts(pk_survey *survey);
void pk_survey_sustained(pk_survey *survey);

/* The time of one call after a warm-up: the best of a few windows, each just long enough for the
 * clock. */
bool pk_time_burst(pk_rig *rig, const pk_operation *operation, double *time_s, pk_error *error);

/* Runs an epoch of a factorisation, whose ratings and trainer the first call makes. */
bool pk_survey_time_epoch(pk_survey *survey, pk_case *entry, double *time_s, pk_error *error);

void pk_survey_omit(pk_survey *survey, pk_case *entry, const pk_error *reason);

/* Brings the calibration's timings up to date, and reports the progress. */
void pk_survey_publish(pk_survey *survey, uint32_t steps_done, uint32_t steps);
