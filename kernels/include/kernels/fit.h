/* Fits a cost model to timings, from whatever source, and writes it as a profile. */
#pragma once

#include <stdio.h>

#include "kernels/cost.h"

enum {
    PK_PROFILE_VERSION = 2,
    /* A part is fitted only if its timings have this many different sizes. */
    PK_FIT_LEAST_SIZES = 3
};

/* Of |predicted / measured - 1|. The three are NAN if there is no row. */
typedef struct {
    size_t rows;
    double median, mean, worst;
} pk_fit_error;

typedef struct {
    pk_cost_model model;
    size_t rows[PK_KERNEL_COUNT];         /* that each part was fitted to; 0 if it was not */
    pk_fit_error errors[PK_KERNEL_COUNT]; /* on its other rows, which the fit left out */
} pk_fit;

/* Fits each part that the measurements cover, and credits it to `source`. One size in five is left
 * out, evenly from the least work to the most; `left_out`, unless NULL, gets a flag for each row.
 * A GPU's part is only `assumed` if none of its rows is large enough to show its rate.
 *
 * The caller sets `fit->model` first: its peaks, memory and launch time, and any parts that may
 * stand in for those that are not covered. The rest are worked out by pk_cost_complete. */
bool pk_fit_measurements(pk_fit *fit, const pk_measurement *measurements, size_t count,
                         const char *source, bool *left_out, pk_error *error);

/* Sorts `misses`, each of which is |predicted / measured - 1|. */
pk_fit_error pk_fit_error_of(double *misses, size_t count);

/* What a profile says of itself. Each is UTF-8, or NULL. */
typedef struct {
    const char *source, *device, *driver, *method;
} pk_profile_texts;

/* Writes YAML, as docs/profiles.md describes, and flushes it. */
bool pk_profile_write(const pk_fit *fit, const pk_profile_texts *texts, FILE *stream,
                      pk_error *error);
