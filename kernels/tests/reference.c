#include "tests/reference.h"

#include <math.h>
#include <stdlib.h>

/* One sample's units, level after level, and the loss's derivative by each. */
typedef struct {
    double value;
    double delta;
} unit;

/* Returns where the logits start. */
static unit *forward(const pk_mlp_shape *shape, const double *weights, unit *inputs)
{
    for (uint32_t layer = 0; layer < shape->layers; layer++) {
        size_t input_count = shape->widths[layer];
        size_t output_count = shape->widths[layer + 1];
        unit *outputs = inputs + input_count;
        for (size_t out = 0; out < output_count; out++) {
            double value = weights[input_count * output_count + out];
            for (size_t in = 0; in < input_count; in++) {
                value += inputs[in].value * weights[in * output_count + out];
            }
            outputs[out].value = layer + 1 < shape->layers ? fmax(value, 0) : value;
        }
        weights += (input_count + 1) * output_count;
        inputs = outputs;
    }
    return inputs;
}

static double cross_entropy(unit *logits, uint32_t classes, uint32_t label, double weight)
{
    double total = 0;
    for (uint32_t index = 0; index < classes; index++) {
        total += exp(logits[index].value - logits[label].value);
    }
    for (uint32_t index = 0; index < classes; index++) {
        double probability = exp(logits[index].value - logits[label].value) / total;
        logits[index].delta = weight * (probability - (index == label));
    }
    return weight * log(total);
}

static void backward(const pk_mlp_shape *shape, const double *parameters, unit *outputs,
                     double *gradient)
{
    size_t offset = pk_mlp_parameter_count(shape);
    for (uint32_t layer = shape->layers; layer-- > 0;) {
        size_t input_count = shape->widths[layer];
        size_t output_count = shape->widths[layer + 1];
        unit *inputs = outputs - input_count;
        offset -= (input_count + 1) * output_count;
        for (size_t in = 0; in < input_count; in++) {
            double delta = 0;
            for (size_t out = 0; out < output_count; out++) {
                gradient[offset + in * output_count + out] += inputs[in].value * outputs[out].delta;
                delta += parameters[offset + in * output_count + out] * outputs[out].delta;
            }
            inputs[in].delta = inputs[in].value > 0 ? delta : 0;
        }
        for (size_t out = 0; out < output_count; out++) {
            gradient[offset + input_count * output_count + out] += outputs[out].delta;
        }
        outputs = inputs;
    }
}

double pk_reference_gradient(const pk_mlp_shape *shape, const double *parameters,
                             const pk_mlp_batch *batch, double *gradient)
{
    size_t unit_count = 0;
    for (uint32_t level = 0; level <= shape->layers; level++) {
        unit_count += shape->widths[level];
    }
    unit *units = calloc(unit_count, sizeof *units);
    if (!units) {
        return NAN;
    }
    for (size_t index = pk_mlp_parameter_count(shape); index-- > 0;) {
        gradient[index] = 0;
    }
    double loss = 0;
    for (size_t sample = 0; sample < batch->count; sample++) {
        for (size_t feature = 0; feature < shape->widths[0]; feature++) {
            units[feature].value = batch->inputs[sample * shape->widths[0] + feature];
        }
        unit *logits = forward(shape, parameters, units);
        loss += cross_entropy(logits, shape->widths[shape->layers], batch->labels[sample],
                              1 / (double)batch->count);
        backward(shape, parameters, logits, gradient);
    }
    free(units);
    return loss;
}

void pk_reference_update(const pk_momentum_rule *rule, const float *gradient, double *velocity,
                         double *parameters, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        velocity[index] *= rule->momentum;
        velocity[index] += gradient[index] + rule->weight_decay * parameters[index];
        parameters[index] -= rule->step * velocity[index];
    }
}

void pk_reference_sum(double *total, const float *addend, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        total[index] += addend[index];
    }
}
