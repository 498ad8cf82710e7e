/* `paddock sgd` and `paddock calibrate`. */
#include "io/table.h"
#include "support/program.h"

#include <kernels/mf.h>
#include <string.h>

#define SMALL "--users 400 --items 300 --ratings 20000 --threads 1"

static double cell(const PdTable *table, int row, const char *column)
{
    double value = 0;
    g_assert_true(pd_table_number(table, row, column, -INFINITY, &value, NULL));
    return value;
}

static PdTable *table_of(const char *path, const char *column)
{
    PdTable *table = pd_table_read(path, (const char *[]){column, NULL}, NULL);
    g_assert_nonnull(table);
    return table;
}

/* The generator's noise is uniform on a range of 1, and its values deviate by about 0.9. */
static void training_nears_the_noise_of_generated_ratings(void)
{
    json_auto_t *report = paddock_json("sgd --generate uniform --epochs 60 --step 0.06 " SMALL);
    g_assert_cmpfloat(number_at(report, "test_rmse"), >, sqrt(1.0 / 12));
    g_assert_cmpfloat(number_at(report, "test_rmse"), <, 0.45);
    g_assert_cmpfloat(number_at(report, "epochs.0.test_rmse"), >, 0.6);
    g_assert_cmpstr(pd_json_get_text(report, "schedule"), ==, "block-diagonal");
    g_assert_nonnull(strstr(pd_json_get_text(report, "device"), "1 thread"));
}

/* Counts such as plays of a song: most are small, and one is huge. */
static void the_default_step_suits_far_outliers(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 40000; i++) {
        int user = g_rand_int_range(random, 0, 300);
        int item = g_rand_int_range(random, 0, 200);
        g_string_append_printf(text, "%d,%d,%d\n", user, item,
                               i == 7 ? 2000 : 1 + (user + item) % 5);
    }
    write_file("plays.csv", "%s", text->str);
    paddock_fails(1, "*diverged*", "sgd plays.csv --threads 1 --step 0.06");
    json_auto_t *report = paddock_json("sgd plays.csv --threads 1");
    /* One value in n lies about the root of n deviations out. */
    assert_near(number_at(report, "step"), 1 / sqrt(40000), 0.02);
}

static void saved_factors_give_the_reported_error(void)
{
    json_auto_t *report = paddock_json("sgd --generate road -k 2 --biases --out saved " SMALL);
    g_autoptr(PdTable) users = table_of("saved/users.csv", "f2");
    g_autoptr(PdTable) items = table_of("saved/items.csv", "f2");
    g_autoptr(PdTable) test = table_of("saved/test.csv", "rating");
    g_assert_cmpint(pd_table_rows(test), ==, 2000);
    double squares = 0;
    for (int row = 0; row < pd_table_rows(test); row++) {
        int user = (int)cell(test, row, "user");
        int item = (int)cell(test, row, "item");
        double predicted = number_at(report, "baseline") + cell(users, user, "bias") +
                           cell(items, item, "bias") +
                           cell(users, user, "f1") * cell(items, item, "f1") +
                           cell(users, user, "f2") * cell(items, item, "f2");
        squares += pow(predicted - cell(test, row, "rating"), 2);
    }
    assert_near(number_at(report, "test_rmse"), sqrt(squares / 2000), 1e-5);

    json_auto_t *again =
        paddock_json("sgd saved/train.csv --test saved/test.csv -k 2 --biases --threads 1");
    assert_near(number_at(again, "test_rmse"), number_at(report, "test_rmse"), 0);
    paddock_fails(2, "*--force*", "sgd --generate road --out saved " SMALL);
}

static void divergence_fails_and_leaves_nothing(void)
{
    paddock_fails(1, "*diverged in epoch 1*", "sgd --generate road --step 50 --out lost " SMALL);
    g_assert_false(g_file_test("lost", G_FILE_TEST_EXISTS));
}

static void a_missing_gpu_is_an_error(void)
{
    g_setenv("CUDA_VISIBLE_DEVICES", "", TRUE);
    paddock_fails(1, "*no usable GPU*", "sgd --generate road --device gpu");
    paddock_fails(1, "*no usable GPU*", "calibrate gpu --out gpu.yaml");
    g_assert_false(g_file_test("gpu.yaml", G_FILE_TEST_EXISTS));
}

static void flags_that_clash_are_refused(void)
{
    write_file("few.csv", "1,1,5\n");
    paddock_fails(2, "*name a ratings file*", "sgd");
    paddock_fails(2, "*--users is for generated*", "sgd few.csv --users 3");
    paddock_fails(2, "*instead of --hold-out*", "sgd few.csv --test few.csv --hold-out 2");
    paddock_fails(2, "*none to test on*", "sgd few.csv --hold-out 10");
    paddock_fails(2, "*choose from*hogwild*", "sgd few.csv --schedule hog");
}

static void the_study_runs_every_schedule_on_both_inputs(void)
{
    paddock_ok("sgd --compare --epochs 2 --out study " SMALL);
    g_autoptr(PdTable) results = table_of("study/results.csv", "schedule");
    int schedules = PK_SCHEDULE_COUNT - 1;
    g_assert_cmpint(pd_table_rows(results), ==, schedules + schedules);
    for (int row = 0; row < pd_table_rows(results); row++) {
        g_assert_cmpstr(pd_table_text(results, row, "input"), ==,
                        row < schedules ? "scale-free" : "road");
        g_assert_cmpstr(pd_table_text(results, row, "schedule"), ==,
                        pk_schedule_name((pk_schedule)(1 + row % schedules)));
    }
    g_assert_true(g_file_test("study/speed.png", G_FILE_TEST_IS_REGULAR));
}

static void a_fresh_profile_serves_a_run(void)
{
    paddock_ok("calibrate cpu --threads 1 --repeats 1 --largest 2MiB --out core.yaml");
    paddock_fails(2, "*--force*", "calibrate cpu --out core.yaml");
    g_autofree char *table = read_file("core.csv");
    g_assert_nonnull(strstr(table, ",attention_bwd,fp32,"));
    paddock_fails(2, "*core.csv*--force*", "calibrate cpu --out other.yaml --table core.csv");
    paddock_ok("calibrate kernels core.csv --out again.yaml");
    g_autofree char *again = read_file("again.yaml");
    g_assert_nonnull(strstr(again, "kind: cpu"));
    g_auto(Outcome) run =
        paddock("run cpu-mlp --set platform.profiles.core=core.yaml --set stop.steps=2");
    g_assert_nonnull(strstr(run.out, "Compute times: measured"));
}

/* OpenBLAS starts threads as it loads, and a run forks. */
static void a_run_loads_neither_blas_nor_cuda(void)
{
    g_setenv("LD_DEBUG", "files", TRUE);
    g_auto(Outcome) run = paddock("run cpu-mlp --set stop.steps=1");
    g_unsetenv("LD_DEBUG");
    g_assert_cmpint(run.status, ==, 0);
    g_assert_nonnull(strstr(run.err, "libglib"));
    g_assert_false(g_regex_match_simple("libopenblas|libcublas|libcuda|backends/", run.err, 0, 0));
}

/* GSL, which SimGrid loads, has a far slower cblas_sgemm that a calibration would then time. */
static void a_calibration_multiplies_with_openblas(void)
{
    g_setenv("LD_DEBUG", "bindings", TRUE);
    g_auto(Outcome) run =
        paddock("calibrate cpu --threads 1 --repeats 1 --largest 2MiB --out bound.yaml");
    g_unsetenv("LD_DEBUG");
    g_assert_true(
        g_regex_match_simple("backends/blas.so \\S+ to \\S+openblas.*sgemm", run.err, 0, 0));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(training_nears_the_noise_of_generated_ratings);
    ADD_TEST(the_default_step_suits_far_outliers);
    ADD_TEST(saved_factors_give_the_reported_error);
    ADD_TEST(divergence_fails_and_leaves_nothing);
    ADD_TEST(a_missing_gpu_is_an_error);
    ADD_TEST(flags_that_clash_are_refused);
    ADD_TEST(the_study_runs_every_schedule_on_both_inputs);
    ADD_TEST(a_fresh_profile_serves_a_run);
    ADD_TEST(a_run_loads_neither_blas_nor_cuda);
    ADD_TEST(a_calibration_multiplies_with_openblas);
    return g_test_run();
}
