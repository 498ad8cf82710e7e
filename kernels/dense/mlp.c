#include "kernels/mlp.h"

#include <math.h>
#include <string.h>

#include "base/random.h"

bool pk_mlp_check_shape(const pk_mlp_shape *shape, pk_error *error)
{
    if (shape->layers < 1 || shape->layers > PK_MLP_MAX_LAYERS) {
        return PK_FAIL(error, PK_ERROR_INPUT, "an MLP has from 1 to %d layers, not %u",
                       PK_MLP_MAX_LAYERS, shape->layers);
    }
    for (uint32_t level = 0; level <= shape->layers; level++) {
        if (shape->widths[level] < 1 || shape->widths[level] > PK_MLP_MAX_WIDTH) {
            return PK_FAIL(error, PK_ERROR_INPUT, "width %u is %u, but must be from 1 to %d",
                           level + 1, shape->widths[level], PK_MLP_MAX_WIDTH);
        }
    }
    return true;
}

bool pk_mlp_check_batch(const pk_mlp_shape *shape, const pk_mlp_batch *batch, pk_error *error)
{
    if (batch->count == 0) {
        return PK_FAIL(error, PK_ERROR_INPUT, "there are no samples");
    }
    uint32_t classes = shape->widths[shape->layers];
    for (size_t sample = 0; sample < batch->count; sample++) {
        if (batch->labels[sample] >= classes) {
            return PK_FAIL(error, PK_ERROR_INPUT,
                           "sample %zu has label %u, but the classes are 0 to %u", sample + 1,
                           batch->labels[sample], classes - 1);
        }
    }
    return true;
}

size_t pk_mlp_layer_offset(const pk_mlp_shape *shape, uint32_t layer)
{
    size_t offset = 0;
    for (uint32_t before = 0; before < layer; before++) {
        offset += ((size_t)shape->widths[before] + 1) * shape->widths[before + 1];
    }
    return offset;
}

size_t pk_mlp_parameter_count(const pk_mlp_shape *shape)
{
    return pk_mlp_layer_offset(shape, shape->layers);
}

void pk_mlp_initialise(const pk_mlp_shape *shape, uint64_t seed, float *parameters)
{
    memset(parameters, 0, pk_mlp_parameter_count(shape) * sizeof(float));
    for (uint32_t layer = 0; layer < shape->layers; layer++) {
        /* A uniform range of width w has variance w^2 / 12. */
        float spread = sqrtf(12.0F * 2.0F / (float)shape->widths[layer]);
        pk_random_fill(seed, pk_stream(PK_DRAW_WEIGHTS, layer), 0, spread,
                       parameters + pk_mlp_layer_offset(shape, layer),
                       (size_t)shape->widths[layer] * shape->widths[layer + 1]);
    }
}
