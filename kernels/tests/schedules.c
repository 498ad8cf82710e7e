/* Every schedule on one back end. The argument is cpu, gpu, or fibres for the GPU's sources on
 * fibres, which are too slow for much data. */
#include <string.h>

#include "base/host.h"
#include "mf/backend.h"
#include "tests/check.h"
#include "tests/replay.h"

static const pk_mf_backend *backend;
static uint32_t threads;
static uint32_t scale;

static pk_mf_options options_for(pk_schedule schedule, uint32_t rank, bool biases, uint32_t epochs)
{
    pk_mf_options options = pk_mf_default_options();
    options.schedule = schedule;
    options.rank = rank;
    options.biases = biases;
    options.epochs = epochs;
    options.threads = threads;
    return options;
}

static pk_ratings ratings_of(pk_graph_kind kind)
{
    return replay_ratings(kind, 60 * scale, 80 * scale, (size_t)300 * scale);
}

static void check_replay(const pk_ratings *ratings, pk_mf_options options)
{
    test_context("%s, rank %u, %zu ratings", pk_schedule_name(options.schedule), options.rank,
                 ratings->count);
    replay_result result;
    CHECK(replay_training(backend, ratings, options, &result));
    CHECK(result.applied_each_once);
    CHECK(result.rmse_gap < REPLAY_TOLERANCE);
    CHECK(options.schedule == PK_SCHEDULE_HOGWILD || result.parameter_gap < REPLAY_TOLERANCE);
    CHECK(options.schedule == PK_SCHEDULE_AUTO ? result.schedule != PK_SCHEDULE_AUTO
                                               : result.schedule == options.schedule);
}

static void check_every_schedule(const pk_ratings *ratings, bool biases, uint32_t epochs)
{
    for (pk_schedule schedule = 0; schedule < PK_SCHEDULE_COUNT; schedule++) {
        pk_mf_options options = options_for(schedule, 20, biases, epochs);
#ifdef __SANITIZE_THREAD__
        /* Hogwild races by design. Its threads are checked on a matching, below. */
        options.threads = schedule == PK_SCHEDULE_HOGWILD ? 1 : options.threads;
#endif
        check_replay(ratings, options);
    }
}

static void schedules_equal_a_serial_replay_on_scale_free_ratings(void)
{
    pk_ratings ratings = ratings_of(PK_GRAPH_SCALE_FREE);
    check_every_schedule(&ratings, true, 2);
}

static void schedules_equal_a_serial_replay_on_road_like_ratings(void)
{
    pk_ratings ratings = ratings_of(PK_GRAPH_ROAD);
    check_every_schedule(&ratings, false, 1);
}

static void schedules_take_repeated_pairs_unrated_rows_and_a_single_rating(void)
{
    pk_rating entries[] = {{1, 2, 4}, {1, 2, 5}, {1, 2, 3}, {0, 2, 1}, {1, 0, 2}, {3, 3, 2}};
    check_every_schedule(&(pk_ratings){6, 5, PK_COUNT_OF(entries), entries}, true, 1);
    check_every_schedule(&(pk_ratings){2, 3, 1, entries}, false, 1);
}

static void every_width_of_row_equals_a_serial_replay(void)
{
    const uint32_t ranks[] = {1, 16, 32, 33, 64, 128, 200, PK_MF_MAX_RANK};
    pk_ratings ratings = replay_ratings(PK_GRAPH_SCALE_FREE, 12 * scale, 16, (size_t)40 * scale);
    for (size_t index = 0; index < PK_COUNT_OF(ranks); index++) {
        check_replay(&ratings, options_for(PK_SCHEDULE_EDGE_LOCKED, ranks[index], true, 1));
        check_replay(&ratings, options_for(PK_SCHEDULE_SUBGRAPH, ranks[index], false, 1));
        check_replay(&ratings, options_for(PK_SCHEDULE_HYBRID, ranks[index], true, 1));
    }
}

/* Where no two ratings share a row, there is nothing to race over. */
static void hogwild_equals_a_serial_replay_on_a_matching(void)
{
    uint32_t count = 200 * scale;
    pk_ratings ratings = {count, count, count, test_array(count, sizeof(pk_rating))};
    for (uint32_t index = 0; index < count; index++) {
        ratings.entries[index] = (pk_rating){index, count - 1 - index, (float)(index % 5)};
    }
    replay_result result;
    CHECK(
        replay_training(backend, &ratings, options_for(PK_SCHEDULE_HOGWILD, 8, true, 2), &result));
    CHECK(result.parameter_gap < REPLAY_TOLERANCE);
}

/* One item's ratings run one after another, and each is a matching of its own. */
static void the_setup_reports_the_plans_figures(void)
{
    pk_rating entries[] = {{0, 0, 1}, {1, 0, 2}, {2, 0, 3}, {3, 0, 4}};
    pk_ratings ratings = {4, 1, PK_COUNT_OF(entries), entries};
    pk_mf_options options = options_for(PK_SCHEDULE_MATCHING_EDGE, 8, false, 1);
    pk_mf_trainer *trainer = pk_mf_trainer_new(backend, &ratings, NULL, &options, &test_error);
    CHECK(trainer);
    pk_mf_setup setup = *pk_mf_trainer_setup(trainer);
    pk_mf_trainer_free(trainer);
    CHECK(setup.rounds == 4 && setup.barriers == 3);
    CHECK(setup.chain == 4 && setup.least_chain == 4);
    CHECK_NEAR(setup.occupancy, 1.0 / setup.workers, 1e-12);
}

static void borrowing_the_ratings_changes_no_byte_of_the_model(void)
{
    pk_ratings ratings = ratings_of(PK_GRAPH_SCALE_FREE);
    pk_mf_options options = options_for(PK_SCHEDULE_BLOCK_DIAGONAL, 8, true, 1);
    replay_result copied;
    replay_result borrowed;
    CHECK(replay_training(backend, &ratings, options, &copied));
    options.borrow_ratings = true;
    CHECK(replay_training(backend, &ratings, options, &borrowed));
    size_t bytes = copied.parameter_count * sizeof(float);
    CHECK(memcmp(copied.parameters, borrowed.parameters, bytes) == 0);
}

static void auto_repeats_to_the_byte_and_follows_the_seed(void)
{
    pk_ratings ratings = ratings_of(PK_GRAPH_SCALE_FREE);
    pk_mf_options options = options_for(PK_SCHEDULE_AUTO, 8, true, 1);
    replay_result runs[3];
    for (int run = 0; run < 3; run++) {
        options.seed = run < 2 ? 5 : 6;
        CHECK(replay_training(backend, &ratings, options, &runs[run]));
    }
    size_t bytes = runs[0].parameter_count * sizeof(float);
    CHECK(memcmp(runs[0].parameters, runs[1].parameters, bytes) == 0);
    CHECK(memcmp(runs[0].parameters, runs[2].parameters, bytes) != 0);
}

int main(int argc, char **argv)
{
    const char *target = argc == 2 ? argv[1] : "cpu";
    bool is_cpu = strcmp(target, "cpu") == 0;
    backend = is_cpu ? pk_mf_cpu(&test_error) : pk_mf_gpu(&test_error);
    threads = is_cpu ? 3 : 0;
    scale = strcmp(target, "fibres") == 0 ? 1 : is_cpu ? 20 : 400;
    pk_device device;
    if (!backend || !backend->runtime->describe(threads, &device, &test_error)) {
        return test_skip(test_error.message);
    }
    RUN(schedules_equal_a_serial_replay_on_scale_free_ratings);
    RUN(schedules_equal_a_serial_replay_on_road_like_ratings);
    RUN(schedules_take_repeated_pairs_unrated_rows_and_a_single_rating);
    RUN(every_width_of_row_equals_a_serial_replay);
    RUN(hogwild_equals_a_serial_replay_on_a_matching);
    RUN(the_setup_reports_the_plans_figures);
    RUN(borrowing_the_ratings_changes_no_byte_of_the_model);
    RUN(auto_repeats_to_the_byte_and_follows_the_seed);
    return test_finish();
}
