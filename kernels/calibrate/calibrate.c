#include "kernels/calibrate.h"

#include <stdlib.h>

#include "base/host.h"
#include "calibrate/cases.h"
#include "calibrate/survey.h"
#include "mf/backend.h"

/* The least that leaves every kernel sizes to fit and one to leave out. */
enum {
    LEAST_LARGEST_BYTES = 2 << 20
};

/* Assumed: room for a product with sides of 16,384 in tf32. */
static const uint64_t largest_gpu_bytes = (uint64_t)4 << 30;

pk_calibration_options pk_calibration_default_options(bool is_gpu)
{
    uint64_t last_knot_bytes = (uint64_t)PK_COST_FIRST_KNOT_BYTES << (PK_COST_KNOTS - 1);
    return (pk_calibration_options){
        .repeats = 15,
        .largest_bytes = is_gpu ? largest_gpu_bytes : last_knot_bytes,
    };
}

static bool set_up(pk_survey *survey, pk_dense *dense, pk_error *error)
{
    pk_operation *operations = pk_host_array(PK_MAX_TIMINGS, sizeof *operations, error);
    if (!operations) {
        return false;
    }
    uint64_t largest_bytes = survey->options->largest_bytes;
    if (dense->device.is_gpu) {
        /* Assumed: the other half is enough for the driver, cuBLAS and a factorisation. */
        largest_bytes = PK_MIN(largest_bytes, dense->device.memory_bytes / 2);
    }
    survey->case_count = pk_cases_list(dense, largest_bytes, operations);
    for (size_t index = 0; index < survey->case_count; index++) {
        survey->cases[index].operation = operations[index];
    }
    bool is_open = pk_rig_open(&survey->rig, dense, operations, survey->case_count, error);
    free(operations);
    return is_open;
}

static bool measure(pk_calibration *calibration, pk_dense *dense,
                    const pk_mf_backend *factorisation, const pk_calibration_options *options,
                    pk_error *error)
{
    pk_survey *survey = pk_host_array(1, sizeof *survey, error);
    if (!survey) {
        return false;
    }
    survey->calibration = calibration;
    survey->options = options;
    survey->factorisation = factorisation;
    bool is_set_up = set_up(survey, dense, error);
    if (is_set_up && dense->device.is_gpu) {
        pk_survey_sustained(survey);
    } else if (is_set_up) {
        pk_survey_in_bursts(survey);
    }
    for (size_t index = 0; index < survey->case_count; index++) {
        pk_mf_trainer_free(survey->cases[index].trainer);
    }
    pk_rig_close(&survey->rig);
    free(survey);
    return is_set_up;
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
    *calibration = (pk_calibration){.device = opened.device, .repeats = options->repeats};
    bool is_measured = measure(calibration, &opened, factorisation, options, error);
    pk_dense_close(&opened);
    if (is_measured && calibration->timing_count == 0) {
        return PK_FAIL(error, PK_ERROR_DEVICE, "no kernel could be timed: %.200s",
                       calibration->omissions[0].reason.message);
    }
    return is_measured;
}

static bool has_timed(const pk_calibration *calibration, pk_kernel kernel)
{
    for (size_t index = 0; index < calibration->timing_count; index++) {
        if (pk_operation_kernel(&calibration->timings[index].operation) == kernel) {
            return true;
        }
    }
    return false;
}

bool pk_calibration_fit(pk_calibration *calibration, pk_error *error)
{
    const pk_device *device = &calibration->device;
    pk_cost_model *model = &calibration->fit.model;
    *model = (pk_cost_model){.memory_bytes = (double)device->memory_bytes};
    if (device->is_gpu) {
        pk_cost_set_gpu(model);
        model->peaks.memory_bytes_per_s = device->memory_bytes_per_s;
        model->peaks.multiprocessors = device->processors;
        /* Fused attention came with tf32, in Ampere. */
        model->lacks_fused_attention = !has_timed(calibration, PK_KERNEL_PRODUCT_TF32) &&
                                       !has_timed(calibration, PK_KERNEL_ATTENTION_FORWARD);
    }
    const char *source = device->is_gpu ? "paddock calibrate gpu" : "paddock calibrate cpu";
    return pk_fit_measurements(&calibration->fit, calibration->timings, calibration->timing_count,
                               source, NULL, error);
}

bool pk_calibration_write_profile(const pk_calibration *calibration, FILE *stream, pk_error *error)
{
    const pk_device *device = &calibration->device;
    const char *timing = device->is_gpu
                             ? "Sustained work, timed by CUDA events: the median of up to"
                             : "fp32, timed by the monotonic clock: the fastest of";
    char method[256];
    snprintf(method, sizeof method,
             "%s %u repeats, after a warm-up. Attention and the passes are Paddock's own kernels. "
             "Factorisation is under the %s schedule.",
             timing, calibration->repeats, pk_schedule_name(calibration->schedule));
    pk_profile_texts texts = {"measured", device->name, device->driver, method};
    return pk_profile_write(&calibration->fit, &texts, stream, error);
}
