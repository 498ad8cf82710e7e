/* Writes a calibration as a YAML profile. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "kernels/calibrate.h"

/* Names come from drivers, and may hold anything. */
static void write_text(FILE *stream, const char *key, const char *text)
{
    fprintf(stream, "%s: \"", key);
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next < ' ' || *next > '~' || *next == '"' || *next == '\\') {
            fprintf(stream, "\\x%02x", *next);
        } else {
            fputc(*next, stream);
        }
    }
    fputs("\"\n", stream);
}

static void write_kernel(FILE *stream, const pk_calibration *calibration, pk_kernel kernel)
{
    const pk_cost_rates *rates = &calibration->model.rates[kernel];
    fprintf(stream, "  %s:\n    call_s: %.6e\n    flop_s: %.6e\n    value_s: %.6e\n    byte_s: [",
            pk_kernel_name(kernel), rates->call_s, rates->flop_s, rates->value_s);
    for (int knot = 0; knot < PK_COST_KNOTS; knot++) {
        const char *separator = knot % 6 == 0 ? ",\n             " : ", ";
        fprintf(stream, "%s%.6e", knot ? separator : "", rates->byte_s[knot]);
    }
    fprintf(stream, "]\n    fit_error: {mean: %.4f, worst: %.4f}\n",
            calibration->errors[kernel].mean, calibration->errors[kernel].worst);
}

bool pk_profile_write(const pk_calibration *calibration, FILE *stream, pk_error *error)
{
    const pk_device *device = &calibration->device;
    fprintf(stream, "version: %d\nsource: measured\n", PK_PROFILE_VERSION);
    write_text(stream, "device", device->name);
    write_text(stream, "driver", device->driver);
    fprintf(stream,
            "method: >-\n"
            "  fp32, timed by %s. The fastest of %u repeats, after a warm-up.\n"
            "  Factorisation under the %s schedule. Non-negative least squares on\n"
            "  relative error; fit_error is on the sizes left out.\n",
            device->is_gpu ? "CUDA events" : "the monotonic clock", calibration->repeats,
            pk_schedule_name(calibration->schedule));
    fprintf(stream, "memory_bytes: %" PRIu64 "\nkernels:\n", calibration->model.memory_bytes);
    for (pk_kernel kernel = 0; kernel < PK_KERNEL_COUNT; kernel++) {
        write_kernel(stream, calibration, kernel);
    }
    fputs("timings:\n", stream);
    for (pk_kernel kernel = 0; kernel < PK_KERNEL_COUNT; kernel++) {
        for (size_t index = 0; index < calibration->timing_count; index++) {
            const pk_timing *timing = &calibration->timings[index];
            if (timing->kernel == kernel) {
                fprintf(stream,
                        "  - {kernel: %s, size: %s, time_s: %.4e, spread: %.3f, "
                        "predicted_s: %.4e, left_out: %s}\n",
                        pk_kernel_name(kernel), timing->size, timing->time_s, timing->spread,
                        timing->predicted_s, timing->left_out ? "true" : "false");
            }
        }
    }
    return (fflush(stream) == 0 && !ferror(stream)) ||
           PK_FAIL(error, PK_ERROR_OUTPUT, "cannot write the profile: %s", strerror(errno));
}
