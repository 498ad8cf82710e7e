/* Code that a file names runs only under --allow-code, and code that the user types always does.
 * Both marker.so and marker.sh leave the file `ran`. */
#include "support/files.h"
#include "support/program.h"

#include <paddock/embed.h>
#include <unistd.h>

#define PLAIN "platform: pair.yaml\nworkload: work.yaml\nstop: {steps: 2}\n"
#define PROGRAM "{policy: external, interpreter: sh, program: marker.sh}"
#define SWEEP "sweep file.yaml --out swept --force"

static void write_inputs(void)
{
    copy_tree(built_path("tests/consent/marker.so"), "marker.so");
    write_file("marker.sh", "touch ran; read -r start; n=0\n"
                            "while read -r line; do n=$((n + 1)); echo \"{\\\"question\\\": $n}\"; "
                            "done\n");
    write_file("pair.yaml", "gpus: [{name: g0, type: any}, {name: g1, type: any}]\n"
                            "links: [{between: [g0, g1], bandwidth: 1GB/s}]\n");
    write_file("work.yaml", "gradient: 1MB\ncompute: {any: {per_sample: 1ms, max_batch: 8}}\n");
    write_file("plain.yaml", PLAIN);
    write_file("module.yaml", PLAIN "batch: ./marker.so\n");
    write_file("program.yaml", PLAIN "batch: " PROGRAM "\n");
}

/* Whether any code has run since the last call. */
static bool has_run(void)
{
    return unlink("ran") == 0;
}

static void assert_runs(const char *words)
{
    paddock_ok("%s", words);
    g_assert_true(has_run());
}

/* `naming` is a pattern for the place and the code. */
static void assert_needs_consent(const char *naming, const char *words)
{
    g_autofree char *refusal = g_strdup_printf("*%s*--allow-code*", naming);
    paddock_fails(2, refusal, "%s", words);
    g_assert_false(has_run());
    g_autofree char *allowed = g_strconcat(words, " --allow-code", NULL);
    assert_runs(allowed);
}

static void a_scenario_needs_consent_however_it_names_code(void)
{
    static const char *const cases[][2] = {
        {"batch: ./marker.so", "file.yaml:4: *module './marker.so'"},
        {"batch: marker.so", "file.yaml:4: *module 'marker.so'"},
        {"BATCH:\n  Policy: ./marker.so", "file.yaml:5: *module './marker.so'"},
        {"batch: " PROGRAM, "file.yaml:4: *program 'marker.sh'*interpreter 'sh'"},
        {"batch: {policy: EXTERNAL, Interpreter: sh, PROGRAM: marker.sh}", "program 'marker.sh'"},
        {"contention: " PROGRAM, "program 'marker.sh'"},
        {"jobs: [{count: 1}, {count: 1, batch: ./marker.so}]", "module './marker.so'"},
        {"name: &code ./marker.so\nbatch: {policy: *code}", "file.yaml:5: *module './marker.so'"},
        {"batch: {<<: " PROGRAM "}", "program 'marker.sh'"},
        {"<<: {batch: ./marker.so}", "module './marker.so'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("file.yaml", PLAIN "%s\n", cases[i][0]);
        assert_needs_consent(cases[i][1], "run file.yaml");
    }
}

static void the_refusal_lists_all_the_code_before_any_is_loaded(void)
{
    write_file("file.yaml", PLAIN "sync: ./one.so\nallreduce: ./two.so\n");
    paddock_fails(2, "*file.yaml:4: *one.so*file.yaml:5: *two.so*--allow-code*",
                  "run file.yaml --set batch=./marker.so");
    g_assert_false(has_run());
}

static void a_study_needs_consent(void)
{
    static const char *const studies[] = {
        "scenario: module.yaml",
        "scenario: plain.yaml\nset: {batch.policy: ./marker.so}",
        "scenario: plain.yaml\nvariants: {old: {}, new: {Batch: ./marker.so}}",
        "scenario: plain.yaml\nvary: {batch.policy: [static, ./marker.so]}",
        "scenario: plain.yaml\nvariants: {best: {tune: {batch: [static, ./marker.so]}}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(studies); i++) {
        write_file("file.yaml", "%s\n", studies[i]);
        assert_needs_consent(".yaml:?: *module './marker.so'", SWEEP);
    }
    assert_needs_consent("program.yaml:4: *'marker.sh'",
                         "compare program.yaml --vary jitter=0,1% --seeds 1");
}

static void a_baseline_needs_consent(void)
{
    static const char *const checks[] = {
        "scenario: module.yaml",
        "scenario: plain.yaml, set: {batch: ./marker.so}",
        "scenario: plain.yaml, over: {batch.policy: ./marker.so}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        write_file("file.yaml",
                   "checks:\n- {scenario: plain.yaml, min: 0, name: first}\n"
                   "- {%s, min: 0}\n",
                   checks[i]);
        assert_needs_consent(".yaml:?: *module './marker.so'", "check file.yaml");
    }
}

static void not_even_typed_code_is_loaded_before_a_later_run_is_refused(void)
{
    write_file("file.yaml", "scenario: plain.yaml\nvariants: {a: {}, b: {sync: ./other.so}}\n");
    paddock_fails(2, "*other.so*--allow-code*", SWEEP " --set batch=./marker.so");
    write_file("file.yaml", "checks: [{scenario: plain.yaml, min: 0, over: {sync: ./other.so}}]\n");
    paddock_fails(2, "*other.so*--allow-code*", "check file.yaml --set batch=./marker.so");
    g_assert_false(has_run());
}

static void a_run_folder_is_a_file_like_any_other(void)
{
    assert_runs("run plain.yaml --set 'batch=" PROGRAM "' --out saved");
    assert_needs_consent("saved/scenario.yaml:*marker.sh", "run saved");
}

static void typed_code_needs_none(void)
{
    assert_runs("run plain.yaml --set batch=./marker.so");
    assert_runs("run module.yaml --set batch.policy=./marker.so");
    assert_runs("run '{platform: pair.yaml, workload: work.yaml, stop: {steps: 2}, batch: " PROGRAM
                "}'");
    assert_runs("compare plain.yaml --vary batch.policy=static,./marker.so --seeds 1");
    assert_runs("policies ./marker.so");
    write_file("file.yaml", "scenario: plain.yaml\n");
    assert_runs(SWEEP " --set 'batch=" PROGRAM "'");
    write_file("file.yaml", "checks: [{scenario: plain.yaml, min: 0}]\n");
    assert_runs("check file.yaml --set batch=./marker.so");
}

static void code_that_the_user_replaces_is_not_asked_about(void)
{
    paddock_ok("run program.yaml --set batch=static");
    g_assert_false(has_run());
}

static void typing_one_part_allows_no_other(void)
{
    assert_needs_consent("interpreter 'sh'", "run program.yaml --set batch.program=marker.sh");
    assert_needs_consent("program 'marker.sh'", "run program.yaml --set batch.interpreter=sh");
    assert_runs("run program.yaml --set batch.program=marker.sh --set batch.interpreter=sh");

    write_file("file.yaml", PLAIN "batch: {program: marker.sh, interpreter: sh}\n");
    assert_needs_consent("program 'marker.sh'", "run file.yaml --set batch.policy=external");
    g_autofree char *by_path = g_strdup_printf("run file.yaml --set batch.policy='%s'",
                                               built_path("policies/batch-external.so"));
    assert_needs_consent("program 'marker.sh'", by_path);
}

static void typing_a_files_name_does_not_allow_its_code(void)
{
    write_file("file.yaml", "scenario: plain.yaml\n");
    assert_needs_consent("module.yaml:4", SWEEP " --set scenario=module.yaml");
    assert_needs_consent("module.yaml:4", "sweep '{scenario: module.yaml}' --out inline");
}

static void a_platform_never_names_code(void)
{
    static const char *const tunings[] = {
        "{external: {interpreter: sh}}",
        "{EXTERNAL: {Program: marker.sh}}",
        "{nccl: {policy: ./marker.so}}",
    };
    g_autofree char *calibrate =
        g_strdup_printf("calibrate network tuned.yaml '%s' --out fitted.yaml",
                        source_path("examples/tutorial/allreduce-1node.log"));
    const char *commands[] = {
        "run program.yaml --set platform=tuned.yaml --allow-code",
        "run module.yaml --set platform=tuned.yaml --allow-code",
        "compare plain.yaml --vary platform=pair.yaml,tuned.yaml --allow-code",
        "allreduce tuned.yaml --policy external --set allreduce.program=marker.sh",
        "synth tuned.yaml --size 1MiB",
        calibrate,
    };
    for (size_t t = 0; t < G_N_ELEMENTS(tunings); t++) {
        write_file("tuned.yaml", "nodes: [{count: 1, gpus: 8, gpu: a100}]\ntuning: %s\n",
                   tunings[t]);
        for (size_t c = 0; c < G_N_ELEMENTS(commands); c++) {
            paddock_fails(2, "*tuned.yaml:2: a platform can never name code*", "%s", commands[c]);
            g_assert_false(has_run());
        }
    }
}

static void the_variable_allows_code_only_if_it_is_1(void)
{
    g_setenv("PADDOCK_ALLOW_CODE", "0", TRUE);
    assert_needs_consent("module.yaml:4", "run module.yaml");
    allow_code();
    assert_runs("run module.yaml");
    g_unsetenv("PADDOCK_ALLOW_CODE");
}

static PaddockStatus embedded_status(const char *scenario, const char *batch)
{
    PaddockRun *run = paddock_run_new(scenario);
    if (batch != NULL) {
        paddock_run_set(run, "batch", batch);
    }
    paddock_run_all(&run, 1, 1, 0);
    PaddockStatus status = paddock_run_status(run);
    paddock_run_free(run);
    return status;
}

static void the_library_keeps_the_same_rules(void)
{
    g_assert_cmpint(embedded_status("program.yaml", NULL), ==, PADDOCK_BAD_INPUT);
    g_assert_cmpint(embedded_status("module.yaml", NULL), ==, PADDOCK_BAD_INPUT);
    g_assert_false(has_run());
    g_assert_cmpint(embedded_status("plain.yaml", PROGRAM), ==, PADDOCK_DONE);
    g_assert_true(has_run());
    allow_code();
    g_assert_cmpint(embedded_status("program.yaml", NULL), ==, PADDOCK_DONE);
    g_assert_true(has_run());
    g_unsetenv("PADDOCK_ALLOW_CODE");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_unsetenv("PADDOCK_ALLOW_CODE");
    write_inputs();
    ADD_TEST(a_scenario_needs_consent_however_it_names_code);
    ADD_TEST(the_refusal_lists_all_the_code_before_any_is_loaded);
    ADD_TEST(a_study_needs_consent);
    ADD_TEST(a_baseline_needs_consent);
    ADD_TEST(not_even_typed_code_is_loaded_before_a_later_run_is_refused);
    ADD_TEST(a_run_folder_is_a_file_like_any_other);
    ADD_TEST(typed_code_needs_none);
    ADD_TEST(code_that_the_user_replaces_is_not_asked_about);
    ADD_TEST(typing_one_part_allows_no_other);
    ADD_TEST(typing_a_files_name_does_not_allow_its_code);
    ADD_TEST(a_platform_never_names_code);
    ADD_TEST(the_variable_allows_code_only_if_it_is_1);
    ADD_TEST(the_library_keeps_the_same_rules);
    return g_test_run();
}
