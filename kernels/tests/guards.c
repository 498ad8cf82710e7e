/* Takes each kind of lock and barrier away from the GPU's kernels, on fibres, and shows that the
 * comparison which passed with it then fails. */
#include "tests/check.h"
#include "tests/fibres/scheduler.h"
#include "tests/mlp_problem.h"
#include "tests/replay.h"

static void check_needed(fibres_fault fault, pk_schedule schedule)
{
    test_context("%s", pk_schedule_name(schedule));
    pk_ratings ratings = replay_ratings(PK_GRAPH_SCALE_FREE, 30, 50, 300);
    pk_mf_options options = pk_mf_default_options();
    options.schedule = schedule;
    options.epochs = 1;
    replay_result result;
    fibres_reset(2, FIBRES_KEEP_ALL);
    CHECK(replay_training(pk_mf_gpu(&test_error), &ratings, options, &result));
    CHECK(result.parameter_gap < REPLAY_TOLERANCE);
    bool has_locks = schedule == PK_SCHEDULE_EDGE_LOCKED || schedule == PK_SCHEDULE_NODE_LOCKED;
    CHECK((result.conflicts > 0) == has_locks);
    fibres_reset(2, fault);
    CHECK(replay_training(pk_mf_gpu(&test_error), &ratings, options, &result));
    CHECK(result.parameter_gap > REPLAY_TOLERANCE);
}

static void locked_schedules_need_their_locks(void)
{
    check_needed(FIBRES_DROP_LOCKS, PK_SCHEDULE_EDGE_LOCKED);
    check_needed(FIBRES_DROP_LOCKS, PK_SCHEDULE_NODE_LOCKED);
}

static void locked_schedules_need_to_acquire(void)
{
    check_needed(FIBRES_DROP_ACQUIRES, PK_SCHEDULE_EDGE_LOCKED);
    check_needed(FIBRES_DROP_ACQUIRES, PK_SCHEDULE_NODE_LOCKED);
}

static void locked_schedules_need_to_release(void)
{
    check_needed(FIBRES_DROP_RELEASES, PK_SCHEDULE_EDGE_LOCKED);
    check_needed(FIBRES_DROP_RELEASES, PK_SCHEDULE_NODE_LOCKED);
}

static void locked_schedules_need_their_warp_barriers(void)
{
    check_needed(FIBRES_DROP_WARP_BARRIERS, PK_SCHEDULE_EDGE_LOCKED);
    check_needed(FIBRES_DROP_WARP_BARRIERS, PK_SCHEDULE_NODE_LOCKED);
}

static void conflict_free_schedules_need_their_grid_barriers(void)
{
    for (pk_schedule schedule = PK_SCHEDULE_MATCHING_EDGE; schedule <= PK_SCHEDULE_HYBRID;
         schedule++) {
        check_needed(FIBRES_DROP_GRID_BARRIERS, schedule);
    }
}

static double gradient_gap(fibres_fault fault)
{
    mlp_problem problem = mlp_problem_make((pk_mlp_shape){2, {6, 10, 3}}, 64);
    float *gradient = test_array(problem.parameter_count, sizeof *gradient);
    double loss = 0;
    pk_dense dense;
    fibres_reset(2, fault);
    if (!pk_dense_open(&dense, pk_dense_gpu(&test_error), 0, &test_error)) {
        return NAN;
    }
    bool ran = mlp_problem_run(&problem, &dense, gradient, &loss);
    pk_dense_close(&dense);
    return ran ? largest_gap(gradient, problem.gradient, problem.parameter_count) : NAN;
}

static void bias_gradients_need_their_block_barrier(void)
{
    CHECK(gradient_gap(FIBRES_KEEP_ALL) < MLP_TOLERANCE);
    CHECK(gradient_gap(FIBRES_DROP_BLOCK_BARRIERS) > MLP_TOLERANCE);
}

int main(void)
{
    RUN(locked_schedules_need_their_locks);
    RUN(locked_schedules_need_to_acquire);
    RUN(locked_schedules_need_to_release);
    RUN(locked_schedules_need_their_warp_barriers);
    RUN(conflict_free_schedules_need_their_grid_barriers);
    RUN(bias_gradients_need_their_block_barrier);
    return test_finish();
}
