/* A learner turns the gradients that arrive into progress. */
#pragma once

#include "scenario/workload.h"

typedef struct {
    int samples;
} PdGradient;

typedef struct PdLearner PdLearner;

typedef struct {
    /* Makes one update from the gradients, each weighted by its samples. */
    void (*apply)(PdLearner *learner, const PdGradient *gradients, int count);
    /* What a step at this global batch is truly worth now; NULL if that cannot be known. */
    double (*gain)(const PdLearner *learner, int global);
    void (*free)(PdLearner *learner);
} PdLearnerClass;

/* The state after the last update. What a learner cannot tell is NAN. */
struct PdLearner {
    const PdLearnerClass *class;
    double metric, loss;
    double gain, noise_scale;
    double grad_sqr, grad_var; /* as a runtime would estimate them */
    double fraction;           /* of the way to the target, for progress bars */
    int64_t gain_revision;     /* grows when gains have changed */
    bool exhausted;            /* it has nothing more to say about further training */
};

/* `target` is the metric at which the job stops, or NAN. The spec must outlive the learner. */
PdLearner *pd_noise_learner_new(const PdLearnerSpec *spec, double target, uint32_t seed, int job);

static inline bool pd_meets_target(const PdLearnerSpec *spec, double metric, double target)
{
    return spec->lower_is_better ? metric <= target : metric >= target;
}
