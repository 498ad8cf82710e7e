/* What a real learner trains: a flat vector of parameters, on numbered samples. */
#pragma once

#include "scenario/workload.h"

typedef struct PdModel PdModel;

struct PdModel {
    size_t parameters;
    int samples;
    void (*initialise)(const PdModel *model, uint32_t seed, float *parameters);
    /* Writes the gradient of the samples' mean loss, and returns that loss. */
    double (*gradient)(const PdModel *model, const float *parameters, const int *samples, int count,
                       float *gradient);
    /* On the held-out data. */
    void (*evaluate)(const PdModel *model, const float *parameters, double *metric, double *loss);
    const PdWorkload *workload;
};

PdModel pd_mlp_model(const PdWorkload *workload);
PdModel pd_factorisation_model(const PdWorkload *workload);
