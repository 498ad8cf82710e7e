/* The stateless MLP functions that simulated learners call. */
#include "kernels/mlp_blas.h"
#include "tests/check.h"
#include "tests/mlp_problem.h"

static void gradient_and_score_match_the_reference(void)
{
    /* More samples than one slice of an evaluation. */
    mlp_problem problem = mlp_problem_make((pk_mlp_shape){2, {7, 12, 5}}, 1100);
    float *gradient = test_array(problem.parameter_count, sizeof *gradient);
    double loss = 0;
    CHECK(pk_mlp_gradient(&problem.shape, problem.parameters, &problem.batch, gradient, &loss,
                          &test_error));
    CHECK_NEAR(loss, problem.loss, MLP_TOLERANCE);
    CHECK(largest_gap(gradient, problem.gradient, problem.parameter_count) < MLP_TOLERANCE);
    pk_mlp_score score;
    CHECK(pk_mlp_evaluate(&problem.shape, problem.parameters, &problem.batch, &score, &test_error));
    CHECK_NEAR(score.loss, problem.loss, MLP_TOLERANCE);
}

/* With no weights every logit ties: the loss is log 2, and the first class is always picked. */
static void momentum_sgd_takes_xor_from_chance_to_all_correct(void)
{
    const pk_mlp_shape shape = {2, {2, 16, 2}};
    const pk_mlp_batch batch = {4, (float[]){-1, -1, -1, 1, 1, -1, 1, 1}, (uint32_t[]){0, 1, 1, 0}};
    const pk_momentum_rule rule = {.step = 0.1F, .momentum = 0.9F};
    size_t count = pk_mlp_parameter_count(&shape);
    float *parameters = test_array(count, sizeof(float));
    float *velocity = test_array(count, sizeof(float));
    float *gradient = test_array(count, sizeof(float));
    pk_mlp_score score;
    CHECK(pk_mlp_evaluate(&shape, parameters, &batch, &score, &test_error));
    CHECK_NEAR(score.loss, log(2), 1e-6);
    CHECK(score.accuracy == 0.5);
    pk_mlp_initialise(&shape, 1, parameters);
    for (int step = 0; step < 100; step++) {
        CHECK(pk_mlp_gradient(&shape, parameters, &batch, gradient, &score.loss, &test_error));
        pk_momentum_update(&rule, gradient, velocity, parameters, count);
    }
    CHECK(pk_mlp_evaluate(&shape, parameters, &batch, &score, &test_error));
    CHECK(score.accuracy == 1 && score.loss < 0.01);

    parameters[0] = NAN;
    CHECK(pk_mlp_evaluate(&shape, parameters, &batch, &score, &test_error));
    CHECK(score.accuracy == 0 && isnan(score.loss));
}

static void bad_shapes_and_labels_are_named(void)
{
    const float zeroes[4] = {0};
    const pk_mlp_batch batch = {2, zeroes, (uint32_t[]){1, 2}};
    pk_mlp_score score;
    CHECK_REFUSED(pk_mlp_evaluate(&(pk_mlp_shape){1, {1, 2}}, zeroes, &batch, &score, &test_error),
                  "sample 2 has label 2");
    CHECK_REFUSED(pk_mlp_check_shape(&(pk_mlp_shape){2, {4, 0, 2}}, &test_error), "width 2 is 0");
    CHECK_REFUSED(pk_mlp_check_shape(&(pk_mlp_shape){0}, &test_error), "layers");
}

int main(void)
{
    RUN(gradient_and_score_match_the_reference);
    RUN(momentum_sgd_takes_xor_from_chance_to_all_correct);
    RUN(bad_shapes_and_labels_are_named);
    return test_finish();
}
