/* The dense kernels of one back end. The argument is cpu, gpu or fibres. */
#include <string.h>

#include "base/host.h"
#include "tests/check.h"
#include "tests/mlp_problem.h"
#include "tests/reference.h"

static pk_dense dense;
static size_t long_count; /* enough to be shared among threads or blocks */

static void passes_match_the_reference(void)
{
    const struct {
        pk_mlp_shape shape;
        size_t samples;
    } cases[] = {
        {{1, {3, 2}}, 1},
        {{2, {13, 9, 5}}, 7},
        {{3, {16, 32, 24, 40}}, 33},
        {{2, {6, 10, 3}}, 300},
    };
    for (size_t index = 0; index < PK_COUNT_OF(cases); index++) {
        test_context("shape %zu", index);
        mlp_problem problem = mlp_problem_make(cases[index].shape, cases[index].samples);
        float *gradient = test_array(problem.parameter_count, sizeof *gradient);
        double loss = 0;
        CHECK(mlp_problem_run(&problem, &dense, gradient, &loss));
        CHECK_NEAR(loss, problem.loss, MLP_TOLERANCE);
        CHECK(largest_gap(gradient, problem.gradient, problem.parameter_count) < MLP_TOLERANCE);
    }
}

/* The losses are in double precision, so the nudge can be too small to cross a ReLU's kink. */
static void the_gradient_matches_finite_differences(void)
{
    const double nudge = 1e-6;
    mlp_problem problem = mlp_problem_make((pk_mlp_shape){3, {5, 8, 6, 4}}, 9);
    float *gradient = test_array(problem.parameter_count, sizeof *gradient);
    double loss = 0;
    CHECK(mlp_problem_run(&problem, &dense, gradient, &loss));
    double *point = problem.exact_parameters;
    for (size_t index = 0; index < problem.parameter_count; index++) {
        test_context("parameter %zu", index);
        point[index] += nudge;
        double above =
            pk_reference_gradient(&problem.shape, point, &problem.batch, problem.gradient);
        point[index] -= 2 * nudge;
        double below =
            pk_reference_gradient(&problem.shape, point, &problem.batch, problem.gradient);
        point[index] += nudge;
        CHECK_NEAR(gradient[index], (above - below) / (2 * nudge), MLP_TOLERANCE);
    }
}

/* Logits of 1000 and 0 with the second labelled: the loss is 1000, where exp would overflow. */
static void huge_logits_give_a_finite_loss(void)
{
    mlp_problem problem = mlp_problem_make((pk_mlp_shape){1, {1, 2}}, 1);
    problem.parameters = (float[]){0, 0, 1000, 0};
    problem.batch.labels = (uint32_t[]){1};
    float gradient[4];
    double loss = 0;
    CHECK(mlp_problem_run(&problem, &dense, gradient, &loss));
    CHECK_NEAR(loss, 1000, 1e-3);
    CHECK(largest_gap(gradient + 2, (double[]){1, -1}, 2) < MLP_TOLERANCE);
}

/* One float past the end is compared too, and must be left alone. */
static void check_streams(pk_arena *arena, size_t count)
{
    const pk_momentum_rule rule = {.step = 0.1F, .momentum = 0.9F, .weight_decay = 0.01F};
    enum {
        GRADIENT,
        VELOCITY,
        PARAMETERS,
        TOTAL,
        ARRAYS
    };
    size_t bytes = (count + 1) * sizeof(float);
    float *host[ARRAYS];
    float *device[ARRAYS];
    double *expected[ARRAYS];
    for (uint32_t array = 0; array < ARRAYS; array++) {
        host[array] = random_floats(count + 1, array);
        expected[array] = as_doubles(host[array], count + 1);
        device[array] = pk_arena_add(arena, host[array], bytes, &test_error);
    }
    CHECK(!arena->failed);
    dense.backend->start_clock(&dense);
    for (int step = 0; step < 2; step++) {
        dense.backend->update(&dense, &rule, device[GRADIENT], device[VELOCITY], device[PARAMETERS],
                              count);
        pk_reference_update(&rule, host[GRADIENT], expected[VELOCITY], expected[PARAMETERS], count);
    }
    dense.backend->sum(&dense, device[TOTAL], device[GRADIENT], count);
    pk_reference_sum(expected[TOTAL], host[GRADIENT], count);
    double elapsed_s = 0;
    CHECK(dense.backend->stop_clock(&dense, &elapsed_s, &test_error));
    for (int array = 0; array < ARRAYS; array++) {
        CHECK(arena->runtime->copy(host[array], device[array], bytes, &test_error));
        CHECK(largest_gap(host[array], expected[array], count + 1) < 1e-6);
    }
}

static void update_and_sum_match_the_reference_at_any_length(void)
{
    const size_t counts[] = {0, 1, 2, 3, 4, 37, long_count};
    for (size_t index = 0; index < PK_COUNT_OF(counts); index++) {
        test_context("%zu floats", counts[index]);
        pk_arena arena = {.runtime = dense.backend->runtime};
        check_streams(&arena, counts[index]);
        pk_arena_clear(&arena);
    }
}

int main(int argc, char **argv)
{
    const char *target = argc == 2 ? argv[1] : "cpu";
    bool is_cpu = strcmp(target, "cpu") == 0;
    const pk_dense_backend *backend =
        is_cpu ? pk_dense_cpu(&test_error) : pk_dense_gpu(&test_error);
    long_count = strcmp(target, "fibres") == 0 ? 2051 : 2200003;
    if (!backend || !pk_dense_open(&dense, backend, is_cpu ? 2 : 0, &test_error)) {
        return test_skip(test_error.message);
    }
    RUN(passes_match_the_reference);
    RUN(the_gradient_matches_finite_differences);
    RUN(huge_logits_give_a_finite_loss);
    RUN(update_and_sum_match_the_reference_at_any_length);
    pk_dense_close(&dense);
    return test_finish();
}
