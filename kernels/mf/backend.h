/* What the factorisation trainer needs from a device. A back end keeps no state: all that it works
 * on is in a job, whose pointers are to device memory. */
#pragma once

#include "mf/plan.h"

/* The types are those that CUDA's atomics take. */
typedef struct {
    unsigned long long conflicts;
    unsigned commits;
    unsigned tasks_claimed; /* used by PK_WALK_USER_LOCKS, whose tasks are very uneven */
} pk_mf_counters;

typedef struct {
    pk_mf_model model;
    pk_mf_rule rule;
    pk_mf_part part;
    uint64_t seed;
    uint32_t epoch;
    uint32_t workers;
    float *parameters;        /* zero before `initialise` */
    unsigned *locks;          /* one a row, 0 when free */
    pk_mf_counters *counters; /* zero when an epoch starts */
    pk_rating *commit_log;    /* NULL, or room for `commit_capacity` */
    uint32_t commit_capacity;
    double *worker_squares; /* one a worker */
} pk_mf_job;

struct pk_mf_backend {
    const pk_runtime *runtime;
    bool (*appetite)(const pk_device *device, const pk_mf_model *model, pk_mf_appetite *appetite,
                     pk_error *error);
    /* Does as pk_mf_initialise. */
    bool (*initialise)(const pk_mf_job *job, pk_error *error);
    /* Walks the job's part once, in an order drawn from its seed and epoch, and times that. */
    bool (*walk)(const pk_mf_job *job, double *elapsed_s, pk_error *error);
    /* Sets `worker_squares` to sums that add up to the squared error of the part's ratings. */
    bool (*measure)(const pk_mf_job *job, pk_error *error);
};
