/* `calibrate cpu` and `calibrate gpu`. */
#include "cli/command.h"
#include "io/bytes.h"
#include "io/output.h"
#include "tools/calibrate/device.h"

#include <stdio.h>

/* The error that a profile should stay within. */
static const double tolerable_error = 0.1;

static bool read_options(const PdArguments *arguments, PdDeviceKind device,
                         pk_calibration_options *options, GError **error)
{
    int threads = 0;
    int repeats = (int)options->repeats;
    double largest_bytes = (double)options->largest_bytes;
    if ((device == PD_DEVICE_CPU &&
         !pd_flag_count(arguments, "threads", 1, PK_MAX_THREADS, &threads, error)) ||
        !pd_flag_count(arguments, "repeats", 1, PK_MAX_REPEATS, &repeats, error) ||
        !pd_flag_quantity(arguments, "largest", PD_BYTES, 2 * PD_MIB, largest_bytes, &largest_bytes,
                          error)) {
        return false;
    }
    options->threads = (uint32_t)threads;
    options->repeats = (uint32_t)repeats;
    options->largest_bytes = (uint64_t)largest_bytes;
    return true;
}

static void print_table(const pk_calibration *calibration, const char *path)
{
    printf("%s: %zu sizes, timed %u times each\n\n  error on the sizes left out    mean   worst\n",
           calibration->device.name, calibration->timing_count, calibration->repeats);
    for (pk_kernel kernel = 0; kernel < PK_KERNEL_COUNT; kernel++) {
        if (calibration->fit.errors[kernel].rows == 0) {
            continue;
        }
        printf("  %-27s %6.1f%% %6.1f%%\n", pk_kernel_name(kernel),
               100 * calibration->fit.errors[kernel].mean,
               100 * calibration->fit.errors[kernel].worst);
    }
    printf("\nSaved in %s; name it in a platform as profiles: {GPU-TYPE: %s}\n", path, path);
}

static bool calibrate(const PdArguments *arguments, PdDeviceKind device, GError **error)
{
    const char *path = pd_flag_text(arguments, "out");
    if (path == NULL) {
        return pd_refuse(error, "name the profile to write, as in --out profile.yaml");
    }
    pk_calibration_options options = pk_calibration_default_options();
    if (!pd_output_check(path, pd_flag_is_set(arguments, "force"), error) ||
        !read_options(arguments, device, &options, error)) {
        return false;
    }
    g_autofree pk_calibration *calibration = pd_device_calibrate(device, options, path, error);
    if (calibration == NULL) {
        return false;
    }
    for (pk_kernel kernel = 0; kernel < PK_KERNEL_COUNT; kernel++) {
        if (calibration->fit.errors[kernel].mean > tolerable_error) {
            pd_print_warning("the fit of '%s' is off by %.0f%% on average; calibrate an idle "
                             "machine, or add --repeats",
                             pk_kernel_name(kernel), 100 * calibration->fit.errors[kernel].mean);
        }
    }
    if (pd_flag_is_set(arguments, "json")) {
        json_auto_t *document = pd_device_calibration_json(calibration);
        pd_print_json(document);
    } else {
        print_table(calibration, path);
    }
    return true;
}

static bool run_cpu(const PdArguments *arguments, GError **error)
{
    return calibrate(arguments, PD_DEVICE_CPU, error);
}

static bool run_gpu(const PdArguments *arguments, GError **error)
{
    return calibrate(arguments, PD_DEVICE_GPU, error);
}

/* A GPU takes all but the first. */
static const PdFlag flags[] = {
    {"threads", 0, "N", "The threads that make up one worker; all by default"},
    {"out", 0, "FILE", "Write the profile here; required"},
    {"repeats", 0, "N", "Timings of each size; 15 by default"},
    {"largest", 0, "SIZE", "Skip cases with more data than this; 256MiB by default"},
    PD_FLAG_JSON,
    PD_FLAG_FORCE,
    {0},
};

const PdCommand pd_calibrate_cpu_command = {
    .name = "calibrate cpu",
    .operands = "",
    .summary = "Time the kernels on this CPU, and write its profile",
    .examples = "calibrate cpu --threads 1 --out core.yaml",
    .flags = flags,
    .run = run_cpu,
};

const PdCommand pd_calibrate_gpu_command = {
    .name = "calibrate gpu",
    .operands = "",
    .summary = "Time the kernels on this GPU, and write its profile",
    .examples = "calibrate gpu --out my-gpu.yaml",
    .flags = flags + 1,
    .run = run_gpu,
};
