/* Where a run's time went, and how far its figures can be trusted. */
#include "cases.h"

#include "figures/sheets.h"
#include "scenario/accounts.h"

#include <string.h>

/* In late-failure.yaml the long job makes 40 steps of 1 s. It saves at 10 s and at 21 s, for 1 s
 * each, and fails at 25 s, 3 s after the second. The node is away for 60 s, the restart takes 10 s,
 * and one more checkpoint follows. The allreduce adds a ten-thousandth to a step. */
static void a_failure_costs_its_outage_its_restart_and_its_lost_work(void)
{
    json_auto_t *run = paddock_json("run late-failure.yaml");
    assert_near(number_at(run, "jobs.1.time_s"), 40 + 3 + 73, 1e-3);
    assert_near(number_at(run, "jobs.1.failure_s"), 60 + 10 + 3, 1e-3);
    assert_near(number_at(run, "jobs.1.checkpoint_s"), 3, 1e-9);
    assert_near(number_at(run, "jobs.1.step_s"), 1, 1e-3);
    assert_near(number_at(run, "jobs.1.workers.1.outage_s"), 60, 1e-9);
    assert_near(number_at(run, "jobs.1.workers.1.restart_s"), 10, 1e-9);
    g_assert_cmpfloat(number_at(run, "jobs.1.workers.1.wait_s"), <, 1e-9);
    g_assert_cmpfloat(number_at(run, "jobs.0.failure_s"), ==, 0);
    paddock_prints(0, "*40 steps of 1 s*Failures cost 73 s*", "run late-failure.yaml");
}

static void a_shrunken_job_books_its_absent_worker_as_an_outage(void)
{
    json_auto_t *run = paddock_json(
        "run late-failure.yaml --set 'recovery={mode: shrink}' --set disturbances.0.at=24.5s "
        "--set disturbances.0.for=9.5s --set workload.gradient=0");
    /* It is back at 34 s, and rejoins when the other's step ends at 34.5 s. */
    assert_near(number_at(run, "jobs.1.workers.0.outage_s"), 10, 1e-3);
    g_assert_cmpfloat(number_at(run, "jobs.1.workers.1.outage_s"), ==, 0);
    assert_near(number_at(run, "jobs.1.failure_s"), 0.5, 1e-2);
}

static void accounts_add_up_without_a_barrier_too(void)
{
    const char *const syncs[] = {"bsp", "asp", "ssp"};
    for (size_t i = 0; i < G_N_ELEMENTS(syncs); i++) {
        json_auto_t *run =
            paddock_json("run late-failure.yaml --set allreduce=null --set servers=1 "
                         "--set jitter=30%% --set sync=%s",
                         syncs[i]);
        double sum_s = 0;
        for (PdAccount account = 0; account < PD_ACCOUNTS; account++) {
            g_autofree char *path = g_strconcat("jobs.1.workers.0.", pd_account_key(account), NULL);
            g_assert_cmpfloat(number_at(run, path), >=, 0);
            sum_s += number_at(run, path);
        }
        assert_near(sum_s, number_at(run, "jobs.1.time_s"), 1e-9);
        assert_near(number_at(run, "jobs.1.workers.0.outage_s"), 60, 1e-9);
        g_assert_cmpfloat(number_at(run, "jobs.1.workers.0.checkpoint_s"), >, 0);
    }
}

static void plots_follow_every_job_and_show_the_outage(void)
{
    paddock_ok("run late-failure.yaml --out late");
    paddock_ok("plot late");
    const char *const figures[] = {"late/plots/jobs.dat", "late/plots/timeline.dat"};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        json_auto_t *outages = series_rows(figures[i], "outages");
        assert_near(cell(outages, 0, 1), 25, 1e-4);
        assert_near(cell(outages, 0, 2), 85, 1e-4);
    }
    g_autofree char *table = read_file("late/plots/table.tex");
    g_assert_true(g_pattern_match_simple("*short*10.00*long*116.0*", table));
    g_assert_null(strstr(table, "Speed-up"));
    paddock_ok("plot late --kind timeline --at 100s --out later");
    paddock_fails(2, "*ends after step 40, at 116 s*", "plot late --kind timeline --at 200s");
    paddock_fails(2, "*nothing to draw for 'speedup'*", "plot late --kind speedup");
}

static void the_time_to_the_target_is_its_first_crossing(void)
{
    json_auto_t *run = paddock_json("run line.yaml --set stop.steps=80");
    assert_near(number_at(run, "time_to_target_s"), 50 * 0.2, 1e-9);
    assert_near(number_at(run, "time_s"), 80 * 0.2, 1e-9);
    json_auto_t *early = paddock_json("run line.yaml --set stop.steps=49");
    g_assert_true(json_is_null(json_object_get(early, "time_to_target_s")));
}

static void assert_compute_times(const char *origin, const char *flags)
{
    json_auto_t *run = paddock_json("run tiny-batch.yaml --set stop.steps=2 %s", flags);
    g_assert_cmpstr(pd_json_get_text(run, "compute_times"), ==, origin);
}

/* ImageNet was measured on an A100 at batches of 20 to 800. */
static void a_time_beyond_the_measured_range_is_estimated(void)
{
    assert_compute_times("estimated", "--set platform.nodes.0.count=16");
    assert_compute_times("measured", "--set gpus=[0-3] --set batch.global=200");
    assert_compute_times("measured", "--set gpus=[0] --set batch.global=1000");
    assert_compute_times("estimated", "--set gpus=[0] --set batch.global=1000 "
                                      "--set workload.compute.a100.max_batch=1000");
}

/* A plain ring would use one NIC of a node's eight, and take nearly three times as long. */
static void a_job_that_names_no_allreduce_gets_nccl(void)
{
    json_auto_t *usual = paddock_json("run no-allreduce-named.yaml");
    json_auto_t *named = paddock_json("run no-allreduce-named.yaml --set allreduce=nccl");
    g_assert_cmpfloat(number_at(usual, "time_s"), ==, number_at(named, "time_s"));
    json_auto_t *ring = paddock_json("run no-allreduce-named.yaml --set allreduce=ring");
    g_assert_cmpfloat(number_at(ring, "step_s"), >, 2.5 * number_at(usual, "step_s"));
    json_auto_t *timed = paddock_json("allreduce dgx-h100 --sizes 1GiB");
    g_assert_cmpstr(pd_json_get_text(timed, "policy"), ==, "nccl");
}

/* The default times the flows of a stream an island at a time, and `exact` all at once. */
static void nccl_takes_as_long_by_islands_as_whole(void)
{
    const char *common = "allreduce a100-tapered --sizes 64KiB,1GiB";
    json_auto_t *fast = paddock_json("%s", common);
    json_auto_t *exact = paddock_json("%s --set fidelity=exact", common);
    assert_near(number_at(fast, "rows.0.time_s"), number_at(exact, "rows.0.time_s"), 1e-4);
    assert_near(number_at(fast, "rows.1.time_s"), number_at(exact, "rows.1.time_s"), 1e-6);
}

int main(int argc, char **argv)
{
    test_init_with_cases(&argc, &argv);
    ADD_TEST(a_failure_costs_its_outage_its_restart_and_its_lost_work);
    ADD_TEST(a_shrunken_job_books_its_absent_worker_as_an_outage);
    ADD_TEST(accounts_add_up_without_a_barrier_too);
    ADD_TEST(plots_follow_every_job_and_show_the_outage);
    ADD_TEST(the_time_to_the_target_is_its_first_crossing);
    ADD_TEST(a_time_beyond_the_measured_range_is_estimated);
    ADD_TEST(a_job_that_names_no_allreduce_gets_nccl);
    ADD_TEST(nccl_takes_as_long_by_islands_as_whole);
    return g_test_run();
}
