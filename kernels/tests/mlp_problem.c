#include "tests/mlp_problem.h"

#include "base/random.h"
#include "tests/check.h"
#include "tests/reference.h"

float *random_floats(size_t count, uint32_t stream)
{
    float *values = test_array(count, sizeof *values);
    pk_random_fill(11, stream, 0, 2, values, count);
    return values;
}

double *as_doubles(const float *values, size_t count)
{
    double *doubles = test_array(count, sizeof *doubles);
    for (size_t index = 0; index < count; index++) {
        doubles[index] = values[index];
    }
    return doubles;
}

double largest_gap(const float *actual, const double *expected, size_t count)
{
    double largest = 0;
    for (size_t index = 0; index < count; index++) {
        double gap = fabs(actual[index] - expected[index]);
        largest = gap > largest || isnan(gap) ? gap : largest;
    }
    return largest;
}

mlp_problem mlp_problem_make(pk_mlp_shape shape, size_t samples)
{
    size_t count = pk_mlp_parameter_count(&shape);
    uint32_t *labels = test_array(samples, sizeof *labels);
    for (uint32_t sample = 0; sample < samples; sample++) {
        labels[sample] = sample * sample % shape.widths[shape.layers];
    }
    mlp_problem problem = {
        .shape = shape,
        .batch = {samples, random_floats(samples * shape.widths[0], 0), labels},
        .parameter_count = count,
        .parameters = test_array(count, sizeof(float)),
        .gradient = test_array(count, sizeof(double)),
    };
    pk_mlp_initialise(&shape, 3, problem.parameters);
    const float *nudges = random_floats(count, 1); /* so that the biases are not 0 */
    for (size_t index = 0; index < count; index++) {
        problem.parameters[index] += 0.1F * nudges[index];
    }
    problem.exact_parameters = as_doubles(problem.parameters, count);
    problem.loss =
        pk_reference_gradient(&shape, problem.exact_parameters, &problem.batch, problem.gradient);
    return problem;
}

bool mlp_problem_run(const mlp_problem *problem, pk_dense *dense, float *gradient, double *loss)
{
    const pk_runtime *runtime = dense->backend->runtime;
    pk_error *error = &test_error;
    pk_arena arena = {.runtime = runtime};
    size_t samples = problem->batch.count;
    size_t bytes = problem->parameter_count * sizeof(float);
    size_t input_bytes = samples * problem->shape.widths[0] * sizeof(float);
    size_t scratch_count = pk_dense_scratch_count(&problem->shape, samples);
    pk_mlp_batch batch = {.count = samples};
    batch.inputs = pk_arena_add(&arena, problem->batch.inputs, input_bytes, error);
    batch.labels = pk_arena_add(&arena, problem->batch.labels, samples * sizeof(uint32_t), error);
    float *parameters = pk_arena_add(&arena, problem->parameters, bytes, error);
    /* Both start dirty, since the passes must not rely on zeroes. */
    float *result = pk_arena_add(&arena, problem->parameters, bytes, error);
    float *scratch =
        pk_arena_add(&arena, random_floats(scratch_count, 2), scratch_count * sizeof(float), error);
    float *losses = test_array(samples, sizeof *losses);
    bool ok = !arena.failed;
    if (ok) {
        double elapsed_s = 0;
        dense->backend->start_clock(dense);
        pk_dense_gradient(dense, &problem->shape, parameters, &batch, scratch, result);
        ok = dense->backend->stop_clock(dense, &elapsed_s, error) &&
             runtime->copy(gradient, result, bytes, error) &&
             runtime->copy(losses, scratch, samples * sizeof *losses, error);
    }
    pk_arena_clear(&arena);
    *loss = 0;
    for (size_t sample = 0; sample < samples; sample++) {
        *loss += losses[sample] / (double)samples;
    }
    return ok;
}
