/* How `paddock conform` chooses a policy, and what it says of a fault. */
#include "support/program.h"

static Outcome conform_faulty(const char *fault)
{
    return paddock("conform '%s' --set fault=%s", built_path("tests/unit/faulty.so"), fault);
}

static void the_kind_tells_policies_of_one_name_apart(void)
{
    json_auto_t *report = paddock_json("conform external --kind batch --set program='%s'",
                                       source_path("tests/studies/external.sh"));
    g_assert_cmpstr(pd_json_get_text(report, "kind"), ==, "batch");
    paddock_fails(2, "*'saddle' is no sync policy*", "conform saddle --kind sync");
}

static void a_case_that_runs_out_of_time_is_no_crash(void)
{
    g_auto(Outcome) outcome = conform_faulty("alarm");
    g_assert_true(g_pattern_match_simple("FAIL*did not end within 60 s*", outcome.out));
}

static void a_fault_in_any_bytes_is_shown(void)
{
    g_auto(Outcome) outcome = conform_faulty("garble");
    g_assert_true(g_pattern_match_simple("FAIL*no * text*", outcome.out));
}

static void ctrl_c_ends_the_test_and_fails_no_case(void)
{
    g_auto(Outcome) outcome = conform_faulty("interrupt");
    g_assert_cmpint(outcome.status, ==, 1);
    g_assert_cmpstr(outcome.out, ==, "");
    g_assert_cmpstr(outcome.err, ==, "paddock: interrupted\n");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(the_kind_tells_policies_of_one_name_apart);
    ADD_TEST(a_case_that_runs_out_of_time_is_no_crash);
    ADD_TEST(a_fault_in_any_bytes_is_shown);
    ADD_TEST(ctrl_c_ends_the_test_and_fails_no_case);
    return g_test_run();
}
