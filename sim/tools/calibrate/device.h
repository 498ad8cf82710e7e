/* Times the kernels on this machine's CPU or GPU, and writes their table and the device's profile.
 */
#pragma once

#include "io/json.h"
#include "load/data/backends.h"

#include <kernels/calibrate.h>

/* Shows a progress bar, and writes the timings to `table` and then the profile to `profile`. The
 * table stays if the fit fails. The result is freed with g_free. */
pk_calibration *pd_device_calibrate(PdDeviceKind device, pk_calibration_options options,
                                    const char *profile, const char *table, GError **error);

/* What `calibrate cpu --json` prints. */
json_t *pd_device_calibration_json(const pk_calibration *calibration);
