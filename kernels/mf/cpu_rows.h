/* The CPU's vectorised arithmetic on rows. It takes no locks. */
#pragma once

#include "mf/backend.h"

typedef struct {
    /* Updates the job's parameters with each rating in turn. */
    void (*apply)(const pk_mf_job *job, const pk_rating *ratings, size_t count);
    double (*squared_error)(const pk_mf_job *job, const pk_rating *ratings, size_t count);
} pk_cpu_rows;

/* The wide version needs pk_host_is_wide. Both give the same bytes. */
const pk_cpu_rows *pk_cpu_rows_for(bool wide);
