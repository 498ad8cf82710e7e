/* What each kernel has to do, counted from its shape. */
#include "kernels/cost.h"

#include "kernels/mf_model.h"

pk_work pk_mlp_work(const pk_mlp_shape *shape, size_t samples)
{
    double batch = (double)samples;
    double parameters = (double)pk_mlp_parameter_count(shape);
    pk_work work = {0};
    double units = shape->widths[0];
    for (uint32_t layer = 0; layer < shape->layers; layer++) {
        double inputs = shape->widths[layer];
        double outputs = shape->widths[layer + 1];
        /* Outputs, the weights' gradient and, above the first layer, the inputs' deltas. */
        double products = layer == 0 ? 2 : 3;
        work.calls += products + 2; /* and the activation, there and back */
        work.flops += products * 2 * batch * inputs * outputs;
        work.values += products * batch * (inputs + outputs);
        work.bytes += products * inputs * outputs * sizeof(float);
        units += 2 * outputs;
    }
    work.calls += 1; /* the loss */
    work.reused_bytes = 3 * parameters * sizeof(float);
    work.footprint_bytes = work.reused_bytes + batch * units * sizeof(float);
    return work;
}

pk_work pk_factorisation_work(const pk_mf_shape *shape, size_t updates)
{
    double count = (double)updates;
    double row_bytes = (double)pk_mf_stride(shape->rank) * sizeof(float);
    double model_bytes = ((double)shape->users + shape->items) * row_bytes;
    return (pk_work){
        .calls = 1,
        .flops = count * 8 * shape->rank, /* 2 for the dot product, and 3 for each row */
        .values = count,
        .bytes = count * (sizeof(pk_rating) + 4 * row_bytes), /* two rows, in and out */
        .reused_bytes = model_bytes,
        .footprint_bytes = model_bytes,
    };
}

/* The gradient is read; the velocity and the parameters are read and written. */
pk_work pk_update_work(size_t parameters)
{
    double bytes = (double)parameters * sizeof(float);
    return (pk_work){
        .calls = 1, .bytes = 5 * bytes, .reused_bytes = 3 * bytes, .footprint_bytes = 3 * bytes};
}

pk_work pk_reduction_work(double bytes)
{
    return (pk_work){
        .calls = 1, .bytes = 3 * bytes, .reused_bytes = 2 * bytes, .footprint_bytes = 2 * bytes};
}
