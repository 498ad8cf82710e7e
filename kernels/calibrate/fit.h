/* Fits a cost model to timings. */
#pragma once

#include "kernels/calibrate.h"

/* Finds the rates, none negative and no byte cheaper in a larger size, with the least squared
 * relative error on the timings that are not left out. Then sets every timing's prediction, and the
 * errors. Each kernel needs timings of both sorts. */
void pk_fit_rates(pk_calibration *calibration);
