#include "learn/model.h"

#include "base/arrays.h"

static const pk_mf_model *layout_of(const PdModel *model)
{
    return &model->workload->learner.real.data->factorisation;
}

static void initialise(const PdModel *model, uint32_t seed, float *parameters)
{
    pk_mf_initialise(layout_of(model), seed, parameters);
}

static double gradient(const PdModel *model, const float *parameters, const int *samples, int count,
                       float *result)
{
    const PdRealSpec *spec = &model->workload->learner.real;
    g_autofree pk_rating *batch = pd_new(pk_rating, count);
    for (int i = 0; i < count; i++) {
        batch[i] = spec->data->train_ratings.entries[samples[i]];
    }
    pk_mf_rule rule = {.lambda = (float)spec->lambda, .bias_lambda = (float)spec->lambda};
    return pk_mf_gradient(layout_of(model), &rule, parameters, batch, (size_t)count, result);
}

static void evaluate(const PdModel *model, const float *parameters, double *metric, double *loss)
{
    const pk_ratings *test = &model->workload->learner.real.data->test_ratings;
    *metric = pk_mf_rmse(layout_of(model), parameters, test->entries, test->count);
    *loss = *metric * *metric / 2;
}

PdModel pd_factorisation_model(const PdWorkload *workload)
{
    const PdDataset *data = workload->learner.real.data;
    return (PdModel){pk_mf_parameter_count(&data->factorisation),
                     (int)data->train_ratings.count,
                     initialise,
                     gradient,
                     evaluate,
                     workload};
}
