/* Files of version 1 must keep working. v1/ is frozen: a new version gets a folder beside it. */
#include "support/files.h"
#include "support/program.h"

/* scenario.yaml derives these. */
static const double slow_s = 0.310;
static const double ring_s = 0.102;

static double time_of(const char *words)
{
    json_auto_t *run = paddock_json("run %s", words);
    return number_at(run, "time_s");
}

static void a_scenario_and_the_files_that_it_names_run(void)
{
    assert_near(time_of("scenario.yaml"), 3 * (slow_s + ring_s), 1e-9);
    assert_near(
        time_of("scenario.yaml --set 'disturbances=[{kind: slow-gpu, trace: stragglers.yaml}]'"),
        4 * slow_s + 3 * ring_s, 1e-9);
    json_auto_t *cluster = paddock_json("platform cluster.yaml --set profiles.slow=profile.yaml");
    assert_near(number_at(cluster, "gpus"), 5, 0);
}

static void a_run_folder_reruns_and_plots(void)
{
    assert_near(time_of("run"), 3 * (slow_s + ring_s), 1e-9);
    paddock_ok("plot run --kind timeline --format svg --out run-plots");
}

static void a_sweep_folder_opens_and_is_replaced_only_by_force(void)
{
    paddock_ok("plot sweep --kind table --out sweep-plots");
    /* Without jitter, its three steps of equal shares are worked out above. */
    json_auto_t *report = paddock_json("compare sweep");
    assert_near(number_at(report, "rows.0.time_s"), 3 * (slow_s + ring_s), 1e-9);
    assert_near(number_at(report, "rows.1.compared.baseline.samples"), 600, 0);
    paddock_fails(2, "*8 finished runs*--force*", "sweep study.yaml --out sweep -j 1");
    paddock_ok("sweep study.yaml --out sweep -j 1 --force");
    g_autofree char *results = read_file("sweep/results.csv");
    g_assert_true(g_pattern_match_simple("*\nequal,0%,2,ok,1.236,3,600,*", results));
}

static void a_baseline_passes_and_can_fail(void)
{
    paddock_ok("check baseline.yaml");
    g_autofree char *saved = read_file("baseline.yaml");
    g_autoptr(GString) changed = g_string_new(saved);
    g_string_replace(changed, "1.236", "1.3", 0);
    write_file("changed.yaml", "%s", changed->str);
    paddock_fails(1, "*", "check changed.yaml");
}

static void plans_verify_in_each_form(void)
{
    static const char *const files[] = {"plan.json", "patterns.json", "plan.xml"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        json_auto_t *plan = paddock_json("verify %s --platform graph.yaml --size 100MB", files[i]);
        assert_near(number_at(plan, "time_s"), ring_s, 1e-9);
    }
}

#define WITH_STREAM                                                                                \
    "scenario.yaml --set platform.host=onload --set host=lammps "                                  \
    "--set 'streams=[{kind: staging, rate: 3GB/s, for: 1s}]' "

static void a_forest_loads(void)
{
    paddock_ok("run " WITH_STREAM "--set 'contention={policy: predict, model: forest.json}'");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    copy_tree(source_path("tests/compatibility/v1"), ".");
    ADD_TEST(a_scenario_and_the_files_that_it_names_run);
    ADD_TEST(a_run_folder_reruns_and_plots);
    ADD_TEST(a_sweep_folder_opens_and_is_replaced_only_by_force);
    ADD_TEST(a_baseline_passes_and_can_fail);
    ADD_TEST(plans_verify_in_each_form);
    ADD_TEST(a_forest_loads);
    return g_test_run();
}
