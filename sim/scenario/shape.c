#include "scenario/shape.h"

/* Assumed: kernel launches for a layer, there and back; and how often an activation or its
 * gradient crosses the memory bus (each is written once and read once). */
static const double launches_per_layer = 30;
static const double activation_trips = 4;

/* Adam keeps a weight, a gradient and two moments. Its step reads all four and writes three, where
 * the momentum step that profiles time moves five floats. */
static const double adam_floats = 4;
static const double adam_over_momentum = 7.0 / 5;

static double layer_weights(const PdTransformer *model)
{
    return (4.0 * model->hidden + 2.0 * model->feed_forward) * model->hidden;
}

static double transformer_parameters(const PdTransformer *model)
{
    double hidden = model->hidden;
    double biases_and_norms = 9 * hidden + model->feed_forward;
    double embeddings = ((double)model->vocabulary + model->sequence) * hidden;
    return model->layers * (layer_weights(model) + biases_and_norms) + embeddings + 2 * hidden;
}

/* FLOPs as in Narayanan et al. (SC 2021), without recomputation. Activations as in Korthikanti et
 * al. (MLSys 2023), without stored attention scores, and with the logits in fp32. */
static pk_work transformer_work(const PdTransformer *model, int batch)
{
    double tokens = (double)batch * model->sequence;
    double hidden = model->hidden;
    double value_bytes = model->precision == PD_PRECISION_MIXED ? 2 : 4;
    double parameters = transformer_parameters(model);
    double layer_flops = 2 * layer_weights(model) + 4 * hidden * model->sequence;
    double layer_values = 9 * hidden + 2.0 * model->feed_forward;
    double activation_bytes = tokens * (model->layers * layer_values * value_bytes +
                                        (double)model->vocabulary * sizeof(float));
    double state_bytes = adam_floats * parameters * sizeof(float);
    return (pk_work){
        .calls = launches_per_layer * model->layers,
        .flops = 3 * tokens * (model->layers * layer_flops + 2 * hidden * model->vocabulary),
        .values = activation_trips * activation_bytes / sizeof(float),
        .bytes = 3 * parameters * value_bytes,
        .reused_bytes = state_bytes,
        .footprint_bytes = state_bytes + activation_bytes,
    };
}

double pd_shape_parameters(const PdShape *shape)
{
    switch (shape->kind) {
    case PD_SHAPE_MLP:
        return (double)pk_mlp_parameter_count(&shape->mlp);
    case PD_SHAPE_FACTORISATION:
        return ((double)shape->users + shape->items) * shape->rank;
    default:
        return transformer_parameters(&shape->transformer);
    }
}

static pk_work work_of(const PdShape *shape, int batch)
{
    if (shape->kind == PD_SHAPE_MLP) {
        return pk_mlp_work(&shape->mlp, (size_t)batch);
    }
    if (shape->kind == PD_SHAPE_TRANSFORMER) {
        return transformer_work(&shape->transformer, batch);
    }
    pk_mf_shape matrix = {(uint32_t)shape->users, (uint32_t)shape->items, (uint32_t)shape->rank};
    pk_work work = pk_factorisation_work(&matrix, (size_t)batch);
    /* A worker among others also holds a gradient and a velocity, and its three-word ratings. */
    work.footprint_bytes = 3 * work.footprint_bytes + 3.0 * batch * sizeof(float);
    return work;
}

double pd_shape_memory_bytes(const PdShape *shape, int batch)
{
    return work_of(shape, batch).footprint_bytes;
}

double pd_shape_pass_s(const PdShape *shape, const PdProfile *profile, int batch)
{
    pk_kernel kernel =
        shape->kind == PD_SHAPE_FACTORISATION ? PK_KERNEL_FACTORISATION : PK_KERNEL_MLP;
    pk_cost_rates rates = profile->costs.rates[kernel];
    if (shape->kind == PD_SHAPE_TRANSFORMER && shape->transformer.precision == PD_PRECISION_MIXED) {
        rates.flop_s /= profile->tensor_speedup;
    }
    return pk_cost_s(&rates, work_of(shape, batch));
}

double pd_shape_update_s(const PdShape *shape, const PdProfile *profile)
{
    double momentum_s = pk_cost_update_s(&profile->costs, (size_t)pd_shape_parameters(shape));
    return shape->kind == PD_SHAPE_TRANSFORMER ? adam_over_momentum * momentum_s : momentum_s;
}
