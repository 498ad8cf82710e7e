#include "pair.h"

#include <string.h>

static json_t *failing_check(const char *arguments)
{
    g_auto(Outcome) outcome = paddock("check %s --json", arguments);
    g_assert_cmpint(outcome.status, ==, 1);
    return json_loads(outcome.out, 0, NULL);
}

static void update_adds_values_and_keeps_the_users_lines(void)
{
    const char *mine = "# Why we guard this.\nchecks:\n"
                       "  - {scenario: pair.yaml, metric: time_s, tolerance: 1%}  # the main one\n"
                       "  - {scenario: pair.yaml, metric: workers.0.wait_s}\n"
                       "  - {scenario: pair.yaml, over: {batch.global: 200}, name: ratio}\n";
    write_file("base.yaml", "%s", mine);
    paddock_fails(2, "*base.yaml:3:*no expected value*--update*", "check base.yaml");
    paddock_ok("check base.yaml --update");
    g_autofree char *once = read_file("base.yaml");
    g_assert_true(g_str_has_prefix(once, mine));
    paddock_ok("check base.yaml --update");
    g_autofree char *twice = read_file("base.yaml");
    g_assert_cmpstr(once, ==, twice);
    json_auto_t *report = paddock_json("check base.yaml");
    assert_near(number_at(report, "checks.0.old"), PAIR_TIME_S, 1e-9);
    assert_near(number_at(report, "checks.1.old"), 20 * 0.1, 1e-9);
    /* One step of 200 samples does the work of two. */
    assert_near(number_at(report, "checks.2.old"), 2 * 0.17 / 0.32, 1e-9);
}

static void update_changes_no_check_however_the_old_values_are_laid_out(void)
{
    const char *checks = "checks:\n  - {scenario: pair.yaml, name: a}\n";
    write_file("noted.yaml", "%sexpected:\n# From the paper.\n  a: {value: 1}\n", checks);
    paddock_ok("check noted.yaml --update");
    paddock_ok("check noted.yaml");
    g_autofree char *noted = read_file("noted.yaml");
    assert_matches(noted, "*# From the paper.*");

    write_file("wrapped.yaml", "%sexpected: {a: {value:\n1, missed: 0}}\n", checks);
    g_autofree char *before = read_file("wrapped.yaml");
    paddock_fails(2, "*wrapped.yaml*indent the rest*", "check wrapped.yaml --update");
    g_autofree char *after = read_file("wrapped.yaml");
    g_assert_cmpstr(before, ==, after);
}

static void a_failure_shows_old_new_and_where_the_runs_part(void)
{
    write_file("part.yaml", "checks: [{scenario: pair.yaml}]\n");
    paddock_ok("check part.yaml --update");
    /* Ten more samples cost the slow GPU 30 ms in each of the last 14 steps. */
    g_auto(Outcome) outcome = paddock(
        "check part.yaml --set 'batch={policy: ./unruly.so, global: 100, act: shift, step: 7}'");
    g_assert_cmpint(outcome.status, ==, 1);
    assert_matches(outcome.out, "FAIL*old 3.4, new 3.82 (+12.35%)*at step 7, *takes 200 ms*");
    g_auto(Outcome) shorter = paddock("check part.yaml --set stop.steps=15");
    assert_matches(shorter.out,
                   "FAIL*1500 samples, not 2000*at step 16, which is no longer taken*");
}

/* Each of 100 checks is a trial, with a seed of its own. */
static void three_percent_is_caught_in_100_of_100_trials_and_no_change_in_none(void)
{
    g_autoptr(GString) text = g_string_new("checks:\n");
    for (int seed = 1; seed <= 100; seed++) {
        g_string_append_printf(
            text, "  - {name: t%d, scenario: pair.yaml, set: {jitter: 5%%}, first_seed: %d}\n",
            seed, seed);
    }
    write_file("trials.yaml", "%s", text->str);
    paddock_ok("check trials.yaml --update");
    paddock_ok("check trials.yaml");
    /* 3% of a step is 5.1 ms, or 0.102 ms on each of the slow GPU's 50 samples. */
    json_auto_t *report =
        failing_check("trials.yaml --set workload.compute.slow.per_sample=3.102ms");
    g_assert_cmpfloat(number_at(report, "failed"), ==, 100);
    assert_near(number_at(report, "checks.0.change"), 0.03, 0.01);
    g_assert_cmpfloat(number_at(report, "checks.0.old"), !=, number_at(report, "checks.1.old"));
}

static void directions_bounds_and_misses_decide_what_fails(void)
{
    write_file("ways.yaml", "checks:\n"
                            "  - {name: a, scenario: pair.yaml, fail_if: higher}\n"
                            "  - {name: b, scenario: pair.yaml, fail_if: lower}\n"
                            "  - {name: c, scenario: pair.yaml, tolerance: 6%%}\n"
                            "  - {name: d, scenario: pair.yaml, min: 3.3}\n");
    paddock_ok("check ways.yaml --update");
    /* A step is then 8.5 ms, or 5%, shorter. */
    json_auto_t *report = failing_check("ways.yaml --set workload.gradient=1.5MB");
    const double passes[] = {1, 0, 1, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
        g_autofree char *path = g_strdup_printf("checks.%zu.passed", i);
        g_assert_cmpfloat(number_at(report, path), ==, passes[i]);
    }
    write_file(
        "miss.yaml",
        "checks: [{scenario: demo, set: {batch: static, stop.metric: 0.2}, fail_if: higher}]");
    paddock_ok("check miss.yaml --update");
    g_auto(Outcome) outcome = paddock("check miss.yaml --set stop.steps=5");
    assert_matches(outcome.out, "FAIL*misses the target of 0.2*");
}

static void a_crash_fails_and_is_never_recorded(void)
{
    write_file("crash.yaml",
               "checks: [{scenario: pair.yaml, set: {batch: {policy: ./unruly.so, act: crash}}}]");
    paddock_fails(1, "*left as it was*", "check crash.yaml --update --junit crash.xml");
    g_autofree char *text = read_file("crash.yaml");
    g_assert_null(strstr(text, "expected"));
    g_autofree char *xml = read_file("crash.xml");
    assert_matches(xml, "*errors=\"1\"*<error *unruly*crashed*");
    write_file("none.yaml", "checks: [{scenario: pair.yaml, metric: metric}]");
    paddock_fails(1, "*1 of 1 checks failed*", "check none.yaml --update");
    write_file("typo.yaml", "checks: [{scenario: pair.yaml, metric: tim_s}]");
    paddock_fails(2, "*did you mean 'time_s'*", "check typo.yaml --update");
    write_file("empty.yaml", "checks: []");
    paddock_fails(2, "*'checks' must hold*", "check empty.yaml");
}

static void note_name(GMarkupParseContext *context, const char *element, const char **keys,
                      const char **values, void *name, GError **error)
{
    (void)context, (void)error;
    for (int i = 0; strcmp(element, "testcase") == 0 && keys[i] != NULL; i++) {
        if (strcmp(keys[i], "name") == 0) {
            g_string_assign(name, values[i]);
        }
    }
}

static void odd_names_stay_text_in_xml_and_markdown(void)
{
    const char *odd = "=<a> & \"b\" `c` | d_é 5%";
    write_file("odd.yaml", "checks: [{scenario: pair.yaml, name: '%s'}]", odd);
    paddock_ok("check odd.yaml --update");
    paddock_fails(1, "*",
                  "check odd.yaml --set workload.gradient=95MB --junit odd.xml --markdown odd.md");
    g_autofree char *xml = read_file("odd.xml");
    g_autoptr(GString) name = g_string_new(NULL);
    const GMarkupParser parser = {.start_element = note_name};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, name, NULL);
    g_assert_true(g_markup_parse_context_parse(context, xml, -1, NULL));
    g_assert_true(g_markup_parse_context_end_parse(context, NULL));
    g_assert_cmpstr(name->str, ==, odd);
    assert_matches(xml, "*failures=\"1\"*<failure message=\"old 3.4, new 5.1 (+50.00%), to equal "
                        "samples\">*step 1,*");
    g_autofree char *markdown = read_file("odd.md");
    g_assert_nonnull(
        strstr(markdown, "| =\\<a\\> \\& \"b\" \\`c\\` \\| d\\_é 5% | **FAIL** | 3.4 | 5.1 |"));
    paddock_fails(2, "*--force*", "check odd.yaml --junit odd.xml");
}

static void a_run_that_diverges_passes_for_no_gain(void)
{
    write_learner();
    write_file("gain.yaml", "checks:\n"
                            "  - {name: a, scenario: learner.yaml, fail_if: higher}\n"
                            "  - {name: b, scenario: learner.yaml, max: 1}\n");
    paddock_ok("check gain.yaml --update");
    json_auto_t *report = failing_check("gain.yaml --set " DIVERGES);
    g_assert_cmpfloat(number_at(report, "failed"), ==, 2);
    write_file("known.yaml", "checks: [{scenario: learner.yaml, set: {" RATE ": 1e9}}]\n");
    paddock_ok("check known.yaml --update");
    paddock_ok("check known.yaml");
}

static void no_change_is_lost_in_silence(void)
{
    write_file("order.yaml", "checks: [{scenario: pair.yaml, set: {batch.global: 200, batch: "
                             "{policy: static, global: 100}}}]\n");
    json_auto_t *report = paddock_json("check order.yaml --update");
    assert_near(number_at(report, "checks.0.new"), 20 * (0.01 + 0.3 + 0.01), 1e-9);
    paddock_fails(2, "*'first_seed'*", "check order.yaml --set seed=2");
}

static void a_run_may_end_within_its_first_step(void)
{
    write_file("short.yaml", "checks: [{scenario: pair.yaml, set: {stop: {time: 1ms}}}]\n");
    paddock_ok("check short.yaml --update");
    paddock_ok("check short.yaml");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    write_pair();
    ADD_TEST(update_adds_values_and_keeps_the_users_lines);
    ADD_TEST(update_changes_no_check_however_the_old_values_are_laid_out);
    ADD_TEST(a_failure_shows_old_new_and_where_the_runs_part);
    ADD_TEST(three_percent_is_caught_in_100_of_100_trials_and_no_change_in_none);
    ADD_TEST(directions_bounds_and_misses_decide_what_fails);
    ADD_TEST(a_crash_fails_and_is_never_recorded);
    ADD_TEST(odd_names_stay_text_in_xml_and_markdown);
    ADD_TEST(a_run_that_diverges_passes_for_no_gain);
    ADD_TEST(no_change_is_lost_in_silence);
    ADD_TEST(a_run_may_end_within_its_first_step);
    return g_test_run();
}
