#include "calibrate/survey.h"

#include <stdlib.h>

static pk_mf_trainer *make_trainer(const pk_survey *survey, const pk_operation *epoch,
                                   pk_error *error)
{
    pk_mf_options options = pk_mf_default_options();
    options.rank = (uint32_t)epoch->k;
    options.threads = survey->options->threads;
    pk_ratings ratings = {(uint32_t)epoch->m, (uint32_t)epoch->n, (size_t)epoch->batch, NULL};
    if (!pk_ratings_generate(&ratings, PK_GRAPH_SCALE_FREE, options.seed, error)) {
        return NULL;
    }
    pk_mf_trainer *trainer =
        pk_mf_trainer_new(survey->factorisation, &ratings, NULL, &options, error);
    pk_ratings_clear(&ratings);
    return trainer;
}

bool pk_survey_time_epoch(pk_survey *survey, pk_case *entry, double *time_s, pk_error *error)
{
    if (!entry->trainer) {
        entry->trainer = make_trainer(survey, &entry->operation, error);
        if (!entry->trainer) {
            return false;
        }
        const pk_mf_setup *setup = pk_mf_trainer_setup(entry->trainer);
        survey->calibration->schedule = setup->schedule;
        /* A CPU's few threads are always busy, so the count of its updates says enough. */
        if (setup->device.is_gpu) {
            entry->operation.barriers = (double)setup->barriers;
            entry->operation.chain = (double)setup->chain;
        }
    }
    pk_mf_epoch epoch;
    if (!pk_mf_trainer_epoch(entry->trainer, &epoch, error)) {
        return false;
    }
    *time_s = epoch.update_s;
    return true;
}

void pk_survey_omit(pk_survey *survey, pk_case *entry, const pk_error *reason)
{
    pk_calibration *calibration = survey->calibration;
    pk_omission omitted = {entry->operation.kind, entry->operation.precision, 1, *reason};
    entry->is_omitted = true;
    for (size_t index = 0; index < calibration->omission_count; index++) {
        pk_omission *earlier = &calibration->omissions[index];
        if (earlier->kind == omitted.kind && earlier->precision == omitted.precision) {
            earlier->sizes++;
            return;
        }
    }
    calibration->omissions[calibration->omission_count++] = omitted;
}

static int ascending(const void *left, const void *right)
{
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first > second) - (first < second);
}

/* Interference only ever adds to a CPU's time, so its fastest repeat is the truest. A GPU's fastest
 * is the one that escaped the power cap, so there it is the median. */
static pk_measurement summarise(pk_case *entry, bool is_gpu)
{
    qsort(entry->times_s, entry->repeats, sizeof *entry->times_s, ascending);
    double fastest_s = entry->times_s[0];
    double median_s = entry->times_s[entry->repeats / 2];
    return (pk_measurement){entry->operation, is_gpu ? median_s : fastest_s,
                            median_s / fastest_s - 1};
}

void pk_survey_publish(pk_survey *survey, uint32_t steps_done, uint32_t steps)
{
    pk_calibration *calibration = survey->calibration;
    calibration->timing_count = 0;
    for (pk_case *entry = survey->cases; entry < survey->cases + survey->case_count; entry++) {
        if (entry->repeats > 0 && !entry->is_omitted) {
            calibration->timings[calibration->timing_count++] =
                summarise(entry, calibration->device.is_gpu);
        }
    }
    if (survey->options->progress) {
        survey->options->progress(steps_done, steps, survey->options->context);
    }
}
