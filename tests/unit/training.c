/* Whole steps against closed forms. The scenario's own figures are in pair.yaml. */
#include "support/program.h"

static json_t *run_pair(const char *more)
{
    return paddock_json("run '%s' %s", source_path("tests/unit/pair.yaml"), more);
}

static void assert_time(const char *more, double expected_s)
{
    g_autofree char *exact = g_strconcat(more, " --set fidelity=exact", NULL);
    json_auto_t *fast_run = run_pair(more);
    json_auto_t *exact_run = run_pair(exact);
    assert_near(number_at(fast_run, "time_s"), expected_s, 1e-6);
    assert_near(number_at(exact_run, "time_s"), expected_s, 1e-6);
}

static void step_is_slowest_compute_plus_allreduce(void)
{
    json_auto_t *run = run_pair("");
    assert_near(number_at(run, "time_s"), 10 * 0.412, 1e-9);
    assert_near(number_at(run, "samples"), 2000, 0);
    assert_near(number_at(run, "workers.0.compute_s"), 10 * 0.110, 1e-9);
    assert_near(number_at(run, "workers.0.wait_s"), 10 * 0.200, 1e-9);
    assert_near(number_at(run, "workers.0.comm_s"), 10 * 0.102, 1e-9);
    assert_near(number_at(run, "workers.1.wait_s"), 0, 0);
}

static void batch_above_max_batch_pays_the_fixed_time_each_pass(void)
{
    assert_time("--set workload.compute.slow.max_batch=30", 10 * (0.412 + 3 * 0.010));
}

static void measured_points_are_interpolated(void)
{
    assert_time("--set 'workload.compute.slow={measured: [[50, 200ms], [250, 600ms]]}'",
                10 * (0.300 + 0.102));
}

static void buckets_overlap_the_backward_pass(void)
{
    /* A bucket takes 27 ms and fills every 310 / 2 / 4 ms, so only the last is exposed. */
    assert_time("--set workload.buckets=4 --set workload.backward=0.5", 10 * (0.310 + 0.027));
    /* Filling every 7.75 ms, they queue behind the first. */
    assert_time("--set workload.buckets=4 --set workload.backward=0.1",
                10 * (0.310 - 3 * 0.00775 + 4 * 0.027));
}

static void gpu_changes_speed_in_mid_pass(void)
{
    /* 90 ms at a third of the speed do 30 ms of work. */
    assert_time("--set 'disturbances=[{kind: slow-gpu, gpu: g1, factor: 3, at: 50ms, for: 90ms}]'",
                4.12 + 0.060);
    assert_time("--set 'disturbances=[{kind: slow-gpu, gpu: 1, factor: inf, at: 50ms, for: 2s}]'",
                4.12 + 2);
}

static void link_changes_speed_in_mid_collective(void)
{
    assert_time("--set 'disturbances=[{kind: slow-link, between: [g0, g1], factor: 2, at: 320ms, "
                "for: 20ms}]'",
                4.12 + 0.010);
    assert_time("--set 'disturbances=[{kind: slow-link, node: 0, factor: 4}]'",
                10 * (0.310 + 0.402));
}

static void straggler_log_is_replayed_as_ratios_to_its_median(void)
{
    write_file("log.csv",
               "\xEF\xBB\xBFMy "
               "job\r\n\r\nStep;Rank;compute_s\r\n7;0;0,5\r\n7;1;1,0\r\n8;0;0,5\r\n8;1;0,5\r\n");
    assert_time("--set 'disturbances=[{kind: slow-gpu, trace: log.csv}]'", 4.12 + 5 * 0.310);
}

static void random_episodes_cost_their_expected_share(void)
{
    /* Stops of 10 ms start once a second, and so cover 1 - exp(-0.01) of the time. */
    json_auto_t *run =
        run_pair("--set stop.steps=20000 --set workload.gradient=0 --set "
                 "'disturbances=[{kind: slow-gpu, gpu: 1, factor: inf, every: 1s, for: 10ms}]'");
    assert_near(number_at(run, "workers.1.compute_s") - 20000 * 0.310, 20000 * 0.310 * expm1(0.01),
                0.05);
}

static void jitter_makes_a_barrier_wait_for_the_larger_draw(void)
{
    /* The larger of two normal draws exceeds their mean by deviation / sqrt(pi). */
    json_auto_t *run =
        run_pair("--set stop.steps=20000 --set jitter=2% --set platform.gpus.0.type=slow");
    assert_near(number_at(run, "workers.0.wait_s") / 20000, 0.310 * 0.02 / sqrt(G_PI), 0.04);
    assert_near(number_at(run, "workers.0.compute_s") / 20000, 0.310, 1e-3);
}

static void noise_learner_reaches_its_target_by_summed_gain(void)
{
    /* Scale 4 with var = 4 sqr gives a gain of 5 / 2, and the target lies at a progress of 801. */
    json_auto_t *run =
        run_pair("--set stop=null --set 'workload.learner={base_batch: 50, target: 0.801, "
                 "curve: [[0, 0], [1000, 1]], noise: {200: [[0, 1, 4]]}}'");
    assert_near(number_at(run, "steps"), ceil(801 / 2.5), 0);
    assert_near(number_at(run, "reached"), 1, 0);
}

static void controllers_pay_the_platforms_costs(void)
{
    /* DBS observes after each step but the last, and moves once, after step 9. */
    json_auto_t *run =
        run_pair("--set batch.policy=dbs --set batch.interval=9 "
                 "--set 'platform.control={decide: 1ms, per_worker: 2ms, reconfigure: 100ms}'");
    assert_near(number_at(run, "control_s"), 9 * 0.005 + 0.1, 1e-9);
    assert_near(number_at(run, "rebalances"), 1, 0);
    assert_near(number_at(run, "workers.0.batch"), round(200 * 310.0 / (310 + 110)), 0);
}

static void stalled_run_says_who_waits_for_what(void)
{
    const char *pair = source_path("tests/unit/pair.yaml");
    paddock_fails(
        1, "*cannot go on*worker 1 (g1): stopped*worker 0 (g0): waiting for the gradients*",
        "run '%s' --set 'disturbances=[{kind: slow-gpu, gpu: 1, factor: inf, at: 1s}]'", pair);
    paddock_fails(
        1, "*waiting for the link from g1 to g0*",
        "run '%s' --set 'disturbances=[{kind: slow-link, from: g1, to: g0, factor: inf}]'", pair);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(step_is_slowest_compute_plus_allreduce);
    ADD_TEST(batch_above_max_batch_pays_the_fixed_time_each_pass);
    ADD_TEST(measured_points_are_interpolated);
    ADD_TEST(buckets_overlap_the_backward_pass);
    ADD_TEST(gpu_changes_speed_in_mid_pass);
    ADD_TEST(link_changes_speed_in_mid_collective);
    ADD_TEST(straggler_log_is_replayed_as_ratios_to_its_median);
    ADD_TEST(random_episodes_cost_their_expected_share);
    ADD_TEST(jitter_makes_a_barrier_wait_for_the_larger_draw);
    ADD_TEST(noise_learner_reaches_its_target_by_summed_gain);
    ADD_TEST(controllers_pay_the_platforms_costs);
    ADD_TEST(stalled_run_says_who_waits_for_what);
    return g_test_run();
}
