/* The factorisation model, the generators, and the trainer as a caller meets it. */
#include <string.h>

#include "base/host.h"
#include "mf/cpu_rows.h"
#include "tests/check.h"
#include "tests/replay.h"

/* Returns whether it trained; `last` is then the last epoch's report. */
static bool train(const pk_ratings *ratings, const pk_ratings *held_out, pk_mf_options options,
                  pk_mf_epoch *last)
{
    options.threads = 2;
    pk_mf_trainer *trainer =
        pk_mf_trainer_new(pk_mf_cpu(&test_error), ratings, held_out, &options, &test_error);
    bool ok = trainer != NULL;
    for (uint32_t epoch = 0; epoch < options.epochs && ok; epoch++) {
        ok = pk_mf_trainer_epoch(trainer, last, &test_error);
    }
    pk_mf_trainer_free(trainer);
    return ok;
}

static pk_ratings hold_out_a_tenth(pk_ratings *ratings)
{
    size_t count = ratings->count / 10;
    ratings->count -= count;
    return (pk_ratings){ratings->users, ratings->items, count, ratings->entries + ratings->count};
}

/* p = (1, 2), q = (3, 4), biases 0.5 and 1.5, rating 12: e = 11 + 2 - 12 = 1. */
static void an_update_follows_the_formula(void)
{
    pk_mf_model model = {.users = 1, .items = 1, .rank = 2, .stride = 8, .biases = true};
    float parameters[18] = {[0] = 1, [1] = 2, [8] = 3, [9] = 4, [16] = 0.5F, [17] = 1.5F};
    pk_mf_rule rule = {.step = 0.1F, .lambda = 0.5F, .bias_step = 0.2F, .bias_lambda = 1};
    pk_mf_update(&model, &rule, (pk_rating){0, 0, 12}, parameters);
    CHECK_NEAR(parameters[0], 1 - 0.1 * (3 + 0.5 * 1), 1e-6);
    CHECK_NEAR(parameters[1], 2 - 0.1 * (4 + 0.5 * 2), 1e-6);
    CHECK_NEAR(parameters[8], 3 - 0.1 * (1 + 0.5 * 3), 1e-6);
    CHECK_NEAR(parameters[9], 4 - 0.1 * (2 + 0.5 * 4), 1e-6);
    CHECK_NEAR(parameters[16], 0.5 - 0.2 * (1 + 0.5), 1e-6);
    CHECK_NEAR(parameters[17], 1.5 - 0.2 * (1 + 1.5), 1e-6);
}

/* The loss is quadratic in any one parameter, so a central difference is exact at any width. */
static void the_batch_gradient_matches_finite_differences(void)
{
    pk_ratings ratings = replay_ratings(PK_GRAPH_UNIFORM, 8, 10, 20);
    pk_mf_model model;
    CHECK(pk_mf_model_describe(&model, &ratings, 3, true, &test_error));
    pk_mf_rule rule = {.lambda = 0.3F, .bias_lambda = 0.2F};
    size_t count = pk_mf_parameter_count(&model);
    float *point = test_array(count, sizeof(float));
    float *gradient = test_array(count, sizeof(float));
    float *unused = test_array(count, sizeof(float));
    for (size_t index = 0; index < count; index++) {
        point[index] = (float)(index % 7) / 8;
    }
    pk_mf_gradient(&model, &rule, point, ratings.entries, ratings.count, gradient);
    for (size_t index = 0; index < count; index++) {
        point[index] += 0.5F;
        double above = pk_mf_gradient(&model, &rule, point, ratings.entries, ratings.count, unused);
        point[index] -= 1;
        double below = pk_mf_gradient(&model, &rule, point, ratings.entries, ratings.count, unused);
        point[index] += 0.5F;
        CHECK_NEAR(gradient[index], above - below, 1e-5);
    }
}

/* The generator's noise is uniform and 1 wide, so no model beats sqrt(1/12) = 0.289. The mean alone
 * scores about 0.88. */
static void training_nears_the_noise_floor_on_held_out_ratings(void)
{
    pk_ratings ratings = replay_ratings(PK_GRAPH_UNIFORM, 600, 400, 55000);
    pk_ratings held_out = hold_out_a_tenth(&ratings);
    pk_mf_options options = pk_mf_default_options();
    for (int biases = 0; biases < 2; biases++) {
        options.biases = biases;
        pk_mf_epoch last;
        CHECK(train(&ratings, &held_out, options, &last));
        CHECK(last.test_rmse > sqrt(1.0 / 12) && last.test_rmse < 1.2 * sqrt(1.0 / 12));
    }
}

static void the_error_scales_with_the_ratings(void)
{
    pk_ratings ratings = replay_ratings(PK_GRAPH_SCALE_FREE, 200, 100, 4000);
    pk_mf_options options = pk_mf_default_options();
    options.biases = true;
    pk_mf_epoch stars;
    pk_mf_epoch percent;
    CHECK(train(&ratings, NULL, options, &stars));
    for (size_t index = 0; index < ratings.count; index++) {
        ratings.entries[index].value = 20 * ratings.entries[index].value - 500;
    }
    CHECK(train(&ratings, NULL, options, &percent));
    CHECK_NEAR(percent.train_rmse / stars.train_rmse, 20, 0.01);
    CHECK(isnan(stars.test_rmse));
}

static void every_vector_width_gives_the_same_bytes(void)
{
    pk_ratings ratings = replay_ratings(PK_GRAPH_SCALE_FREE, 60, 40, 500);
    pk_mf_job job = {.rule = {0.03F, 0.04F, 0.03F, 0.04F}};
    CHECK(pk_mf_model_describe(&job.model, &ratings, 40, true, &test_error));
    size_t bytes = pk_mf_parameter_count(&job.model) * sizeof(float);
    void *results[2];
    for (int wide = 0; wide < 2; wide++) {
        job.parameters = results[wide] = test_array(bytes, 1);
        pk_mf_initialise(&job.model, 1, job.parameters);
        pk_cpu_rows_for(wide && pk_host_is_wide())->apply(&job, ratings.entries, ratings.count);
    }
    CHECK(memcmp(results[0], results[1], bytes) == 0);
}

/* Returns 0 if a pair is repeated. */
static uint32_t busiest_item_degree(pk_graph_kind kind)
{
    pk_ratings ratings = replay_ratings(kind, 2000, 1000, 10000);
    bool *seen = test_array((size_t)ratings.users * ratings.items, sizeof *seen);
    uint32_t *degrees = test_array(ratings.items, sizeof *degrees);
    uint32_t busiest = 0;
    for (size_t index = 0; index < ratings.count; index++) {
        pk_rating rating = ratings.entries[index];
        bool *pair = &seen[rating.user * ratings.items + rating.item];
        if (*pair) {
            return 0;
        }
        *pair = true;
        degrees[rating.item]++;
        busiest = PK_MAX(busiest, degrees[rating.item]);
    }
    return busiest;
}

/* The mean degree is 10. A scale-free hub draws 10000 / sqrt(1000) = 316 times, some in vain. */
static void scale_free_ratings_have_hubs_and_roads_have_none(void)
{
    CHECK_NEAR(busiest_item_degree(PK_GRAPH_SCALE_FREE), 316, 100);
    CHECK(busiest_item_degree(PK_GRAPH_ROAD) == 10);
}

static void divergence_is_an_error(void)
{
    pk_ratings ratings = replay_ratings(PK_GRAPH_SCALE_FREE, 60, 40, 500);
    pk_mf_options options = pk_mf_default_options();
    options.step = 50;
    pk_mf_epoch last;
    CHECK(!train(&ratings, NULL, options, &last));
    CHECK(test_error_says(PK_ERROR_DIVERGED, "diverged in epoch 1"));
}

static void bad_input_is_named(void)
{
    pk_rating entries[] = {{0, 0, 1}, {1, 2, 2}, {1, 1, NAN}};
    const pk_ratings good = {2, 3, 2, entries};
    const pk_mf_options defaults = pk_mf_default_options();
    pk_mf_epoch last;
    CHECK_REFUSED(train(&(pk_ratings){2, 3, 0, entries}, NULL, defaults, &last), "no ratings");
    CHECK_REFUSED(train(&(pk_ratings){2, 2, 2, entries}, NULL, defaults, &last), "rating 2");
    CHECK_REFUSED(train(&(pk_ratings){2, 3, 3, entries}, NULL, defaults, &last), "rating 3");
    CHECK_REFUSED(train(&(pk_ratings){1, 1, 1, entries}, &good, defaults, &last), "held-out");
    CHECK_REFUSED(train(&good, NULL, (pk_mf_options){.rank = 513, .step = 1}, &last), "rank");
    CHECK_REFUSED(train(&good, NULL, (pk_mf_options){.rank = 8, .step = NAN}, &last), "step");
    CHECK_REFUSED(train(&good, NULL, (pk_mf_options){.rank = 8, .step = 1, .lambda = -1}, &last),
                  "lambda");
    CHECK_REFUSED(pk_ratings_generate(&(pk_ratings){4, 4, 5, NULL}, PK_GRAPH_ROAD, 1, &test_error),
                  "quarter");
    pk_schedule schedule = PK_SCHEDULE_AUTO;
    CHECK_REFUSED(pk_schedule_parse("hogwld", &schedule, &test_error), "hybrid, hogwild");
    CHECK(pk_schedule_parse("diagonal", &schedule, &test_error));
    CHECK(schedule == PK_SCHEDULE_DIAGONAL);
}

int main(void)
{
    RUN(an_update_follows_the_formula);
    RUN(the_batch_gradient_matches_finite_differences);
    RUN(training_nears_the_noise_floor_on_held_out_ratings);
    RUN(the_error_scales_with_the_ratings);
    RUN(every_vector_width_gives_the_same_bytes);
    RUN(scale_free_ratings_have_hubs_and_roads_have_none);
    RUN(divergence_is_an_error);
    RUN(bad_input_is_named);
    return test_finish();
}
