#include "tools/calibrate/device.h"

#include "io/output.h"
#include "load/data/kernel_error.h"
#include "run/progress.h"

typedef bool Writer(const pk_calibration *calibration, FILE *stream, pk_error *error);

static void show_progress(uint32_t steps_done, uint32_t steps, void *progress)
{
    pd_progress_show(progress, (double)steps_done / steps, "");
}

static bool save(const pk_calibration *calibration, Writer *writer, const char *path,
                 GError **error)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (stream == NULL) {
        return pd_fail(error, "there is no memory for %s", path);
    }
    pk_error fault;
    bool is_written = writer(calibration, stream, &fault);
    fclose(stream);
    return is_written ? pd_text_write(path, text, error) : pd_kernel_failed(error, &fault);
}

static bool measure(pk_calibration *calibration, PdDeviceKind device,
                    pk_calibration_options options, GError **error)
{
    const pk_dense_backend *dense = NULL;
    const pk_mf_backend *factorisation = NULL;
    if (!pd_backend_pair(device, &dense, &factorisation, error)) {
        return false;
    }
    g_auto(PdProgress) progress = pd_progress_start("calibrating");
    pk_calibration_options shown = {options.threads, options.repeats, options.largest_bytes,
                                    show_progress, &progress};
    pk_error fault;
    return pk_calibrate(calibration, dense, factorisation, &shown, &fault) ||
           pd_kernel_failed(error, &fault);
}

static bool fit(pk_calibration *calibration, const char *table, GError **error)
{
    pk_error fault;
    return pk_calibration_fit(calibration, &fault) ||
           pd_fail(error, "%s; the timings are saved in %s", fault.message, table);
}

pk_calibration *pd_device_calibrate(PdDeviceKind device, pk_calibration_options options,
                                    const char *profile, const char *table, GError **error)
{
    g_autofree pk_calibration *calibration = g_new0(pk_calibration, 1);
    bool is_saved = measure(calibration, device, options, error) &&
                    save(calibration, pk_calibration_write_table, table, error) &&
                    fit(calibration, table, error) &&
                    save(calibration, pk_calibration_write_profile, profile, error);
    return is_saved ? g_steal_pointer(&calibration) : NULL;
}

json_t *pd_device_calibration_json(const pk_calibration *calibration)
{
    json_t *errors = json_object();
    for (pk_kernel kernel = 0; kernel < PK_KERNEL_COUNT; kernel++) {
        pk_fit_error missed = calibration->fit.errors[kernel];
        if (calibration->fit.rows[kernel] == 0) {
            continue;
        }
        json_object_set_new(errors, pk_kernel_name(kernel),
                            json_pack("{so so}", "mean", pd_json_number(missed.mean), "worst",
                                      pd_json_number(missed.worst)));
    }
    g_autofree char *device = g_utf8_make_valid(calibration->device.name, -1);
    return json_pack("{si ss si si so}", "version", 1, "device", device, "sizes",
                     (int)calibration->timing_count, "repeats", (int)calibration->repeats,
                     "fit_error", errors);
}
