/* The embedding API, through the shared library. */
#include "support/files.h"
#include "support/program.h"

#include <paddock/embed.h>
#include <signal.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PaddockRun, paddock_run_free)

static PaddockRun *pair(void)
{
    return paddock_run_new(source_path("tests/unit/pair.yaml"));
}

static void runs_take_their_closed_form_times(void)
{
    g_autoptr(PaddockRun) fast = pair();
    g_autoptr(PaddockRun) exact = pair();
    paddock_run_set(exact, "fidelity", "exact");
    paddock_run_set_number(exact, "stop.steps", 3);
    g_assert_cmpint(paddock_run_status(fast), ==, PADDOCK_PENDING);
    g_assert_cmpint(paddock_run_all((PaddockRun *[]){fast, exact}, 2, 2, 0), ==, 0);
    /* A step is the slow GPU's 310 ms and the ring's 102 ms. */
    assert_near(paddock_run_number(fast, "time_s"), 10 * 0.412, 1e-6);
    assert_near(paddock_run_number(exact, "time_s"), 3 * 0.412, 1e-6);
    assert_near(paddock_run_number(exact, "workers.1.compute_s"), 3 * 0.310, 1e-6);
    g_assert_cmpstr(paddock_run_text(fast, "workers.1.type"), ==, "slow");
    g_assert_true(isnan(paddock_run_number(fast, "workers.2.batch")));
    g_assert_null(paddock_run_text(fast, "time_s"));
    g_assert_null(paddock_run_error(fast));
}

static void results_are_those_of_the_program(void)
{
    g_autoptr(PaddockRun) run = paddock_run_new("demo");
    paddock_run_set(run, "stop", "{steps: 20}");
    paddock_run_save_in(run, "embedded", false);
    g_assert_cmpint(paddock_run_all(&run, 1, 0, 0), ==, 0);
    g_auto(Outcome) outcome = paddock("run demo --set 'stop={steps: 20}' --json");
    g_autofree char *saved = read_file("embedded/summary.json");
    g_assert_cmpstr(paddock_run_json(run), ==, outcome.out);
    g_assert_cmpstr(saved, ==, outcome.out);
}

static void a_saved_run_is_replaced_only_on_request(void)
{
    static const PaddockStatus expected[] = {PADDOCK_DONE, PADDOCK_BAD_INPUT, PADDOCK_DONE};
    for (int i = 0; i < 3; i++) {
        g_autoptr(PaddockRun) run = pair();
        paddock_run_save_in(run, "kept", i == 2);
        paddock_run_all(&run, 1, 1, 0);
        g_assert_cmpint(paddock_run_status(run), ==, expected[i]);
    }
}

static void bad_input_and_crashes_spare_the_other_runs(void)
{
    g_autoptr(PaddockRun) misspelt = pair();
    g_autoptr(PaddockRun) crashing = pair();
    g_autoptr(PaddockRun) sound = pair();
    paddock_run_set(misspelt, "batch.policy", "sadle");
    paddock_run_set(crashing, "batch.policy", built_path("tests/unit/faulty.so"));
    paddock_run_set(crashing, "batch.fault", "crash");
    paddock_run_save_in(crashing, "crashed", false);
    g_assert_cmpint(paddock_run_all((PaddockRun *[]){misspelt, crashing, sound}, 3, 1, 0), ==, 2);
    g_assert_cmpint(paddock_run_status(misspelt), ==, PADDOCK_BAD_INPUT);
    g_assert_true(g_pattern_match_simple("*did you mean*saddle*", paddock_run_error(misspelt)));
    g_assert_cmpint(paddock_run_status(crashing), ==, PADDOCK_FAILED);
    g_assert_true(g_str_has_prefix(paddock_run_error(crashing), "policy 'faulty'"));
    g_assert_null(paddock_run_json(crashing));
    g_assert_false(g_file_test("crashed", G_FILE_TEST_EXISTS));
    g_assert_cmpint(paddock_run_status(sound), ==, PADDOCK_DONE);
}

static void a_rebuilt_module_never_gives_the_old_ones_results(void)
{
    g_autoptr(PaddockRun) before = pair();
    g_autoptr(PaddockRun) after = pair();
    paddock_run_set(before, "batch.policy", "./mine.so");
    paddock_run_set(after, "batch.policy", "./mine.so");
    copy_tree(built_path("policies/batch-static.so"), "mine.so");
    g_assert_cmpint(paddock_run_all(&before, 1, 1, 0), ==, 0);
    g_assert_cmpint(remove("mine.so"), ==, 0);
    copy_tree(built_path("policies/batch-dbs.so"), "mine.so");
    g_assert_cmpint(paddock_run_all(&after, 1, 1, 0), ==, 1);
    g_assert_true(g_pattern_match_simple("*mine.so has changed*", paddock_run_error(after)));
}

static void an_interrupted_call_can_be_resumed(void)
{
    g_autoptr(PaddockRun) first = pair();
    g_autoptr(PaddockRun) second = pair();
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigprocmask(SIG_BLOCK, &held, NULL);
    raise(SIGINT);
    g_assert_cmpint(paddock_run_all((PaddockRun *[]){first, second}, 2, 1, 0), ==, 2);
    sigprocmask(SIG_UNBLOCK, &held, NULL);
    g_assert_cmpint(paddock_run_status(second), ==, PADDOCK_PENDING);
    g_assert_true(g_str_has_prefix(paddock_run_error(second), "interrupted"));
    g_assert_cmpint(paddock_run_all((PaddockRun *[]){first, second}, 2, 1, 0), ==, 0);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(runs_take_their_closed_form_times);
    ADD_TEST(results_are_those_of_the_program);
    ADD_TEST(a_saved_run_is_replaced_only_on_request);
    ADD_TEST(bad_input_and_crashes_spare_the_other_runs);
    ADD_TEST(a_rebuilt_module_never_gives_the_old_ones_results);
    ADD_TEST(an_interrupted_call_can_be_resumed);
    return g_test_run();
}
