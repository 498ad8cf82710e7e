/* Runs that are hard to hold to equal work: set back, stalled, or with other jobs. */
#include "cases.h"

#include "base/random.h"

#include <glib/gstdio.h>

/* A failure at 88 s, an outage and a restart leave 9.5 s, in which 10 steps are begun. */
static void undone_work_does_not_count(void)
{
    json_auto_t *report =
        paddock_json("compare set-back.yaml --vary disturbances.0.at=1000s,88s --seeds 2");
    g_assert_cmpstr(row_text(report, 1, "verdict"), ==, "slower");
    assert_near(number_at(report, "rows.1.speedup"), 0.1, 1e-3);
    write_file("gate.yaml", "checks: [{scenario: set-back.yaml, fail_if: higher}]\n");
    paddock_ok("check gate.yaml --update");
    paddock_prints(1, "*100 samples, not 1000*", "check gate.yaml --set disturbances.0.at=88s");
}

static void a_run_cut_short_in_a_setback_is_not_called_slower(void)
{
    json_auto_t *report = paddock_json(
        "compare set-back.yaml --set disturbances.0.at=88s --vary stop.time=500s,99.5s --seeds 2");
    g_assert_cmpstr(row_text(report, 1, "verdict"), ==, "undecided");
}

/* Two overlapping squares, so that the metric wavers below 1. */
static void write_blobs(void)
{
    PdRandom random = {1, PD_DRAW_TEST, 0, 0};
    g_autoptr(GString) text = g_string_new("x,y,label\n");
    for (int i = 0; i < 2000; i++) {
        double x = pd_random_below(&random, 1000) / 500.0 + i % 2;
        double y = pd_random_below(&random, 1000) / 500.0 - i % 2;
        g_string_append_printf(text, "%g,%g,%d\n", x, y, i % 2);
    }
    write_file("blobs.csv", "%s", text->str);
}

static void a_real_learner_gains_nothing_by_stopping_early(void)
{
    write_blobs();
    json_auto_t *report =
        paddock_json("compare blobs.yaml --vary stop.steps=1500,7,133,401,977 --seeds 3");
    for (size_t row = 1; row <= 4; row++) {
        g_assert_cmpstr(row_text(report, row, "verdict"), ==, "no detectable difference");
    }
    write_file("gate.yaml", "checks: [{scenario: blobs.yaml, fail_if: higher}]\n");
    paddock_ok("check gate.yaml --update");
    paddock_ok("check gate.yaml");
    paddock_prints(1, "*less work*", "check gate.yaml --set stop.steps=1500");
}

static void a_learner_that_learns_nothing_is_slower(void)
{
    write_blobs();
    paddock_ok("compare blobs.yaml --vary workload.learner.learning_rate=0.1,0 --seeds 3 --out lr");
    json_auto_t *report = paddock_json("compare lr");
    g_assert_cmpstr(row_text(report, 1, "verdict"), ==, "slower");
    paddock_fails(0, "*1 of 2 cases*stalled*", "plot lr --kind table");
    write_file("study.yaml", "scenario: blobs.yaml\nseeds: 1\nvariants: {tuned: {tune: "
                             "{workload.learner.learning_rate: [0, 0.1]}}}\n");
    json_auto_t *tuned = paddock_json("sweep study.yaml --out tuned");
    const json_t *choice = json_array_get(json_object_get(tuned, "tuned"), 0);
    g_assert_true(g_str_has_suffix(json_string_value(json_object_get(choice, "chosen")), "0.1"));
}

static void jobs_are_paired_by_name(void)
{
    const char *brief = "{name: brief, count: 1, stop: {steps: 5}}";
    const char *lengthy = "{name: lengthy, count: 1, batch: {global: 500}, stop: {steps: 50}}";
    write_file("study.yaml",
               "scenario: line.yaml\nseeds: 2\n"
               "set: {platform: {nodes: [{count: 2, gpu: any, nic: edr}]}}\n"
               "variants: {one: {jobs: [%s, %s]}, swapped: {jobs: [%s, %s]}}\n",
               brief, lengthy, lengthy, brief);
    json_auto_t *report = paddock_json("sweep study.yaml --out swapped");
    assert_near(number_at(report, "rows.1.jobs.0.speedup"), 1, 1e-9);
    assert_near(number_at(report, "rows.1.jobs.1.speedup"), 1, 1e-9);
}

static void a_ratio_is_not_met_by_dropping_a_job_or_lowering_the_target(void)
{
    write_file("dropped.yaml", "checks: [{scenario: line.yaml, max: 1.1,\n"
                               "  set: {platform: {nodes: [{count: 2, gpu: any, nic: edr}]},\n"
                               "        jobs: [{name: a, count: 1}]},\n"
                               "  over: {jobs: [{name: a, count: 1}, {name: b, count: 1}]}}]\n");
    paddock_prints(1, "*lacks a job*", "check dropped.yaml");
    const char *const metrics[] = {"time_to_target_s", "workers.0.compute_s"};
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        write_file("lower.yaml",
                   "checks: [{scenario: line.yaml, metric: %s, set: {stop.metric: 0.1999}, "
                   "over: {stop.metric: 0.4999}, max: 0.9}]\n",
                   metrics[i]);
        paddock_prints(1, "FAIL*", "check lower.yaml");
    }
}

static json_t *compare_totals(const char *options)
{
    paddock_ok("compare line.yaml --vary batch.global=100,500 --seeds 2 --out bare --force %s",
               options);
    g_assert_cmpint(g_remove("bare/progress.jsonl"), ==, 0);
    g_autofree char *text = read_file("bare/results.csv");
    g_autoptr(GString) totals = g_string_new(text);
    g_string_replace(totals, "time_to_target_s", "unused", 1);
    write_file("bare/results.csv", "%s", totals->str);
    return paddock_json("compare bare");
}

static void totals_without_a_time_to_the_target_are_compared_at_their_ends(void)
{
    json_auto_t *ended = compare_totals("--set workload.learner.target=0.5199");
    g_assert_cmpstr(row_text(ended, 1, "speedup_kind"), ==, "to the end");
    g_assert_cmpstr(row_text(ended, 1, "verdict"), ==, "faster");
    json_auto_t *went_on = compare_totals("--set stop.time=60s");
    g_assert_cmpstr(row_text(went_on, 1, "verdict"), ==, "undecided");
}

int main(int argc, char **argv)
{
    test_init_with_cases(&argc, &argv);
    ADD_TEST(undone_work_does_not_count);
    ADD_TEST(a_run_cut_short_in_a_setback_is_not_called_slower);
    ADD_TEST(write_blobs);
    ADD_TEST(a_real_learner_gains_nothing_by_stopping_early);
    ADD_TEST(a_learner_that_learns_nothing_is_slower);
    ADD_TEST(jobs_are_paired_by_name);
    ADD_TEST(a_ratio_is_not_met_by_dropping_a_job_or_lowering_the_target);
    ADD_TEST(totals_without_a_time_to_the_target_are_compared_at_their_ends);
    return g_test_run();
}
