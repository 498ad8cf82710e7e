/* How a workload learns. */
#pragma once

#include "base/curve.h"

#include <stdbool.h>

enum {
    PD_MAX_BATCH = 1 << 30
};

/* Gradient statistics against progress, from a real run at one global batch. */
typedef struct {
    int batch;
    PdCurve *sqr, *var; /* the squared norm, and the variance at the base batch */
} PdNoiseRun;

/* Progress is summed gain: steps at the base batch. */
typedef struct {
    PdCurve *metric;
    GArray *runs; /* of PdNoiseRun, rising in batch */
    double estimate_noise;
} PdNoiseSpec;

typedef enum {
    PD_LEARNER_NONE,
    PD_LEARNER_NOISE
} PdLearnerKind;

typedef struct {
    PdLearnerKind kind;
    const char *metric_name;
    bool lower_is_better;
    double target; /* NAN if there is none */
    int base_batch, max_batch;
    PdNoiseSpec noise;
} PdLearnerSpec;

/* A spec for no learner. */
PdLearnerSpec pd_learner_spec_new(void);
void pd_learner_spec_clear(PdLearnerSpec *spec);
