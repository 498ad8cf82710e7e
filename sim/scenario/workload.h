/* A model to train: its gradient, its compute times and how it learns. */
#pragma once

#include "scenario/learner_spec.h"
#include "scenario/shape.h"

#include <paddock/batch.h>

typedef enum {
    PD_TIMES_GIVEN,
    PD_TIMES_MEASURED,
    PD_TIMES_ESTIMATED
} PdTimesOrigin;

/* The times of one GPU type. */
typedef struct {
    const char *gpu_type;
    PdPassCurve curve; /* owns its knots */
    PdTimesOrigin origin;
    const char *basis; /* how they were worked out; NULL for the workload's own */
    double least_measured, most_measured; /* batches; both 0 unless its times are points */
    double update_s;                      /* to apply one summed gradient */
    double reduce_s_per_byte;             /* to add what an allreduce brings */
} PdComputeModel;

/* False if some pass over these samples lies outside the points that the times were given at. */
bool pd_compute_is_within_measurements(const PdComputeModel *model, int samples);

/* Makes a curve from pass times, cut or continued along its last slope to end at `max_batch`. */
PdPassCurve pd_pass_curve_new(const PdCurve *times, int max_batch);

typedef struct {
    double bytes;
    double ready; /* the share of the backward pass that is done when it is full */
} PdBucket;

typedef struct {
    const char *name;
    double gradient_bytes;
    GArray *buckets;         /* of PdBucket, in the order that they fill */
    double backward;         /* its share of a pass */
    double jitter;           /* the deviation of a compute time, as a share of it */
    GArray *compute;         /* of PdComputeModel */
    double samples;          /* in an epoch; 0 if unknown */
    int batch;               /* the usual global batch; 0 if unknown */
    double per_epoch_s;      /* that all workers stand still as an epoch begins */
    int layers;              /* that a pipeline can be cut between; 0 if unknown */
    double activation_bytes; /* that a sample passes between two layers, each way; NAN if unknown */
    PdShape shape;
    PdLearnerSpec learner;
} PdWorkload;

PdWorkload *pd_workload_new(void);
void pd_workload_free(PdWorkload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdWorkload, pd_workload_free)

/* NULL if the workload has no times for the type. */
const PdComputeModel *pd_workload_compute(const PdWorkload *workload, const char *gpu_type);

/* Lowers the most that fits one pass on a type that the workload has times for. */
void pd_workload_limit_passes(PdWorkload *workload, const char *gpu_type, int max_batch);
