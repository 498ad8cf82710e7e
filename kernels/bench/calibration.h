/* `paddock-kernels calibrate`. */
#pragma once

#include "kernels/calibrate.h"

/* Prints the profile, and says how it went on standard error. The file `table`, unless that is
 * NULL, always holds the timings so far, so a calibration that is cut short loses none. */
bool bench_calibrate(const pk_dense_backend *dense, const pk_mf_backend *factorisation,
                     pk_calibration_options options, const char *table, pk_error *error);
