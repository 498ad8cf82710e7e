/* Sweeps over all the cases again and again, so that a slow spell of the machine spoils one repeat
 * of many cases and not every repeat of one. */
#include "kernels/calibrate.h"

#include <math.h>
#include <stdlib.h>

#include "base/host.h"
#include "calibrate/rig.h"
#include "mf/backend.h"

/* The least that leaves every kernel a size to fit and one to leave out. */
enum {
    LEAST_LARGEST_BYTES = 2 << 20
};

/* Assumed: short epochs are repeated for this long, so that the later ones find the cache warm. */
static const double epochs_s = 10e-3;

typedef struct {
    pk_calibration *calibration;
    const pk_calibration_options *options;
    pk_rig rig;
    pk_case cases[PK_MAX_TIMINGS];
    pk_mf_trainer *trainers[PK_MAX_TIMINGS];
    double times_s[PK_MAX_TIMINGS][1 + PK_MAX_REPEATS]; /* the first sweep is a warm-up */
} survey;

pk_calibration_options pk_calibration_default_options(void)
{
    return (pk_calibration_options){
        .repeats = 15,
        .largest_bytes = (uint64_t)PK_COST_FIRST_KNOT_BYTES << (PK_COST_KNOTS - 1),
    };
}

static pk_mf_trainer *make_trainer(const pk_mf_backend *backend, const pk_case *recipe,
                                   uint32_t threads, pk_error *error)
{
    pk_mf_options options = pk_mf_default_options();
    options.rank = recipe->factorisation.rank;
    options.threads = threads;
    pk_ratings ratings = {recipe->factorisation.users, recipe->factorisation.items, recipe->count,
                          NULL};
    if (!pk_ratings_generate(&ratings, PK_GRAPH_SCALE_FREE, options.seed, error)) {
        return NULL;
    }
    pk_mf_trainer *trainer = pk_mf_trainer_new(backend, &ratings, NULL, &options, error);
    pk_ratings_clear(&ratings);
    return trainer;
}

static bool make_trainers(survey *self, const pk_mf_backend *backend, pk_error *error)
{
    pk_calibration *calibration = self->calibration;
    for (size_t index = 0; index < calibration->timing_count; index++) {
        if (calibration->timings[index].operation.kind == PK_OP_FACTORISATION) {
            self->trainers[index] =
                make_trainer(backend, &self->cases[index], self->options->threads, error);
            if (!self->trainers[index]) {
                return false;
            }
            calibration->schedule = pk_mf_trainer_setup(self->trainers[index])->schedule;
        }
    }
    return true;
}

static bool time_epoch(pk_mf_trainer *trainer, double *time_s, pk_error *error)
{
    double until_s = pk_host_now_s() + epochs_s;
    *time_s = INFINITY;
    do {
        pk_mf_epoch epoch;
        if (!pk_mf_trainer_epoch(trainer, &epoch, error)) {
            return false;
        }
        *time_s = fmin(*time_s, epoch.update_s);
    } while (pk_host_now_s() < until_s);
    return true;
}

static bool sweep_cases(survey *self, pk_error *error)
{
    const pk_calibration_options *options = self->options;
    for (uint32_t sweep = 0; sweep <= options->repeats; sweep++) {
        for (size_t index = 0; index < self->calibration->timing_count; index++) {
            pk_kernel kernel = pk_operation_kernel(&self->calibration->timings[index].operation);
            double *time_s = &self->times_s[index][sweep];
            if (!(self->trainers[index]
                      ? time_epoch(self->trainers[index], time_s, error)
                      : pk_rig_time(&self->rig, kernel, &self->cases[index], time_s, error))) {
                return false;
            }
        }
        if (options->progress) {
            options->progress(sweep + 1, options->repeats + 1, options->context);
        }
    }
    return true;
}

static int ascending(const void *left, const void *right)
{
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first > second) - (first < second);
}

static void summarise(survey *self)
{
    pk_calibration *calibration = self->calibration;
    for (size_t index = 0; index < calibration->timing_count; index++) {
        double *times_s = &self->times_s[index][1];
        qsort(times_s, calibration->repeats, sizeof *times_s, ascending);
        calibration->timings[index].time_s = times_s[0];
        calibration->timings[index].spread = times_s[calibration->repeats / 2] / times_s[0] - 1;
    }
}

static bool measure(pk_calibration *calibration, pk_dense *dense,
                    const pk_mf_backend *factorisation, const pk_calibration_options *options,
                    pk_error *error)
{
    survey *self = pk_host_array(1, sizeof *self, error);
    if (!self) {
        return false;
    }
    self->calibration = calibration;
    self->options = options;
    pk_cases_list(calibration, options->largest_bytes, self->cases);
    bool ok = pk_rig_prepare(&self->rig, dense, self->cases, calibration->timing_count, error) &&
              make_trainers(self, factorisation, error) && sweep_cases(self, error);
    if (ok) {
        summarise(self);
    }
    for (size_t index = 0; index < calibration->timing_count; index++) {
        pk_mf_trainer_free(self->trainers[index]);
    }
    pk_arena_clear(&self->rig.arena);
    free(self);
    return ok;
}

bool pk_calibrate(pk_calibration *calibration, const pk_dense_backend *dense,
                  const pk_mf_backend *factorisation, const pk_calibration_options *options,
                  pk_error *error)
{
    if (options->repeats < 1 || options->repeats > PK_MAX_REPEATS) {
        return PK_FAIL(error, PK_ERROR_INPUT, "%u repeats asked for, but from 1 to %d are allowed",
                       options->repeats, PK_MAX_REPEATS);
    }
    if (options->largest_bytes < LEAST_LARGEST_BYTES) {
        return PK_FAIL(error, PK_ERROR_INPUT, "a calibration needs sizes up to at least %d bytes",
                       LEAST_LARGEST_BYTES);
    }
    if (dense->runtime != factorisation->runtime) {
        return PK_FAIL(error, PK_ERROR_INPUT, "the two back ends are of different devices");
    }
    pk_dense opened;
    if (!pk_dense_open(&opened, dense, options->threads, error)) {
        return false;
    }
    *calibration = (pk_calibration){
        .device = opened.device,
        .repeats = options->repeats,
        .fit.model.memory_bytes = (double)opened.device.memory_bytes,
    };
    if (opened.device.is_gpu) {
        pk_cost_set_gpu(&calibration->fit.model);
    }
    bool measured = measure(calibration, &opened, factorisation, options, error);
    pk_dense_close(&opened);
    return measured && pk_fit_measurements(&calibration->fit, calibration->timings,
                                           calibration->timing_count, "Paddock", NULL, error);
}

bool pk_calibration_write(const pk_calibration *calibration, FILE *stream, pk_error *error)
{
    pk_profile_texts texts = {"measured", calibration->device.name, calibration->device.driver,
                              NULL};
    return pk_profile_write(&calibration->fit, &texts, stream, error);
}
