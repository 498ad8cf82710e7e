#include "tests/replay.h"

#include <stdlib.h>
#include <string.h>

#include "tests/check.h"

static pk_rating *copy_of(const pk_ratings *ratings)
{
    return memcpy(test_array(ratings->count, sizeof(pk_rating)), ratings->entries,
                  ratings->count * sizeof(pk_rating));
}

pk_ratings replay_ratings(pk_graph_kind kind, uint32_t users, uint32_t items, size_t count)
{
    pk_ratings made = {users, items, count, NULL};
    if (!pk_ratings_generate(&made, kind, 7, &test_error)) {
        return (pk_ratings){0};
    }
    pk_ratings kept = {users, items, count, copy_of(&made)};
    pk_ratings_clear(&made);
    return kept;
}

static int by_bytes(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(pk_rating));
}

static bool are_the_same_ratings(pk_rating *some, pk_rating *others, size_t count)
{
    qsort(some, count, sizeof *some, by_bytes);
    qsort(others, count, sizeof *others, by_bytes);
    return memcmp(some, others, count * sizeof *some) == 0;
}

static bool replay_epochs(pk_mf_trainer *trainer, const pk_ratings *ratings,
                          const pk_mf_options *options, replay_result *result)
{
    const pk_mf_model *model = &pk_mf_trainer_setup(trainer)->model;
    result->parameter_count = pk_mf_parameter_count(model);
    result->parameters = test_array(result->parameter_count, sizeof(float));
    float *expected = test_array(result->parameter_count, sizeof(float));
    pk_rating *given = copy_of(ratings);
    pk_rating *commits = test_array(ratings->count, sizeof *commits);
    pk_mf_initialise(model, options->seed, expected);
    for (uint32_t epoch = 0; epoch < options->epochs; epoch++) {
        pk_mf_epoch report;
        if (!pk_mf_trainer_epoch(trainer, &report, &test_error) ||
            !pk_mf_trainer_commits(trainer, commits, &test_error) ||
            !pk_mf_trainer_parameters(trainer, result->parameters, &test_error)) {
            return false;
        }
        pk_mf_rule rule = pk_mf_epoch_rule(options, model, epoch);
        for (size_t index = 0; index < ratings->count; index++) {
            pk_mf_update(model, &rule, commits[index], expected);
        }
        for (size_t index = 0; index < result->parameter_count; index++) {
            double gap = fabsf(result->parameters[index] - expected[index]);
            if (gap > result->parameter_gap || isnan(gap)) {
                result->parameter_gap = gap;
            }
        }
        result->applied_each_once &= are_the_same_ratings(commits, given, ratings->count);
        result->conflicts += report.conflicts;
        result->rmse_gap =
            fabs(report.train_rmse - pk_mf_rmse(model, result->parameters, given, ratings->count));
    }
    return true;
}

bool replay_training(const pk_mf_backend *backend, const pk_ratings *ratings, pk_mf_options options,
                     replay_result *result)
{
    options.record_commits = true;
    pk_mf_trainer *trainer = pk_mf_trainer_new(backend, ratings, NULL, &options, &test_error);
    if (!trainer) {
        return false;
    }
    *result = (replay_result){.applied_each_once = true,
                              .schedule = pk_mf_trainer_setup(trainer)->schedule};
    bool ran = replay_epochs(trainer, ratings, &options, result);
    pk_mf_trainer_free(trainer);
    return ran;
}
