/* `paddock calibrate kernels`, on tables that are made up from a formula of the test's own. */
#include "support/program.h"

#include <string.h>

#define HEADER "gpu,kernel,dtype,batch,m,n,k,time_s"

/* 100 TFLOP/s and 1 TB/s under a rounded roof, after 4 us. */
static double product_s(double m, double n, double k)
{
    return 4e-6 + hypot(2 * m * n * k / 100e12, 2 * (m * k + k * n + m * n) / 1e12);
}

/* 64 rows. `rest` follows each one's time. */
static void append_products(GString *table, const char *gpu, double slowdown, const char *rest)
{
    static const int sides[] = {256, 1024, 3072, 8192};
    for (int i = 0; i < 64; i++) {
        int m = sides[i % 4];
        int n = sides[i / 4 % 4];
        int k = sides[i / 16];
        g_string_append_printf(table, "%s,gemm,bf16,1,%d,%d,%d,%.6g%s\n", gpu, m, n, k,
                               slowdown * product_s(m, n, k), rest);
    }
}

/* Two GPUs on lines 2 to 129, and then `last_row`. */
static void write_table(const char *gpu, const char *last_row)
{
    g_autoptr(GString) table = g_string_new(HEADER "\n");
    append_products(table, "other", 3, "");
    append_products(table, gpu, 1, "");
    write_file("table.csv", "%s%s\n", table->str, last_row);
}

static const json_t *part_of(const json_t *result, const char *name)
{
    const json_t *parts = json_object_get(result, "parts");
    for (size_t i = 0; i < json_array_size(parts); i++) {
        if (strcmp(pd_json_get_text(json_array_get(parts, i), "name"), name) == 0) {
            return json_array_get(parts, i);
        }
    }
    g_assert_not_reached();
}

static void it_predicts_new_sizes_in_the_files_order(void)
{
    write_table("toy", "");
    write_file("more.csv", "Kernel;DType;Batch;M;N;K\nGEMM;FP16;1;16384;4096;4096\n\n"
                           "gemm;bf16;1;512;512;512\nbmm;bf16;4;2048;2048;2048\n");
    json_auto_t *result =
        paddock_json("calibrate kernels table.csv --gpu TOY --predict more.csv --plot fit.svg");
    assert_near(number_at(result, "predictions.0.time_s"), product_s(16384, 4096, 4096), 0.02);
    assert_near(number_at(result, "predictions.1.time_s"), product_s(512, 512, 512), 0.03);
    assert_near(number_at(result, "predictions.2.time_s"), 4 * product_s(2048, 2048, 2048), 0.03);
    assert_near(number_at(result, "predictions.1.line"), 4, 0);
    assert_near(number_at(result, "rows"), 64, 0);
    g_assert_cmpfloat(number_at(result, "left_out.rows"), >=, 8);
    g_assert_cmpfloat(number_at(result, "left_out.worst"), <, 0.03);
    g_autofree char *picture = read_file("fit.gp");
    g_assert_nonnull(strstr(picture, "Measured time"));
}

static void another_sources_times_give_the_error_of_the_predictions(void)
{
    write_table("toy", "");
    g_autoptr(GString) slower = g_string_new(HEADER "\n");
    append_products(slower, "called-otherwise", 1.25, "");
    write_file("slower.csv", "%s", slower->str);
    json_auto_t *result =
        paddock_json("calibrate kernels table.csv --gpu toy --predict slower.csv");
    assert_near(number_at(result, "predicted.median"), 1 - 1 / 1.25, 0.03);
    assert_near(number_at(result, "predicted_large.rows"), 27, 0);
}

static void the_profile_runs_and_says_where_each_part_is_from(void)
{
    write_table("toy", "");
    json_auto_t *result =
        paddock_json("calibrate kernels table.csv --gpu toy --out toy.yaml --set memory=80GB");
    g_assert_cmpstr(pd_json_get_text(part_of(result, "product_fp16"), "source"), ==,
                    "table.csv (toy)");
    g_assert_cmpstr(pd_json_get_text(part_of(result, "adam"), "origin"), ==, "derived");
    g_assert_cmpstr(pd_json_get_text(part_of(result, "product_fp32"), "origin"), ==, "absent");
    json_auto_t *run = paddock_json(
        "run '{platform: {gpus: [{name: g, type: toy}], profiles: {toy: toy.yaml}}, stop: {steps: "
        "1}, "
        "batch: {global: 64}, workload: {shape: {kind: transformer, layers: 2, hidden: 8192, "
        "sequence: 256, vocabulary: 256}}}'");
    /* So wide a model spends nearly all its time on 6 FLOPs a weight and token, and on Adam. */
    double weights = 2 * 12.0 * 8192 * 8192;
    assert_near(number_at(run, "time_s"), 6 * weights * 64 * 256 / 100e12 + 28 * weights / 1e12,
                0.06);
    g_assert_cmpstr(pd_json_get_text(run, "compute_times"), ==, "estimated");
    paddock_fails(2, "*toy.yaml*--force*", "calibrate kernels table.csv --gpu toy --out toy.yaml");
}

static void a_known_gpu_keeps_the_shipped_parts_that_were_not_timed(void)
{
    write_table("NVIDIA A100-PCIE-40GB", "");
    json_auto_t *result = paddock_json("calibrate kernels table.csv --gpu 'NVIDIA A100-PCIE-40GB'");
    assert_near(number_at(result, "memory_bytes"), 40.0 * (1 << 30), 0);
    g_assert_nonnull(
        strstr(pd_json_get_text(part_of(result, "product_fp32"), "source"), "NeuSight"));
    g_assert_nonnull(
        strstr(pd_json_get_text(part_of(result, "product_fp16"), "source"), "table.csv"));
}

static void parts_of_another_device_are_not_called_measured(void)
{
    write_table("My Card", "");
    json_auto_t *result = paddock_json("calibrate kernels table.csv --gpu 'my card' --like h100");
    g_assert_cmpstr(pd_json_get_text(result, "device"), ==, "My Card");
    g_assert_cmpstr(pd_json_get_text(part_of(result, "product_fp32"), "origin"), ==, "scaled");
    write_table("A100 MIG 1g.10gb", "");
    json_auto_t *slice = paddock_json("calibrate kernels table.csv --gpu 'A100 MIG 1g.10gb'");
    g_assert_true(json_is_null(json_object_get(slice, "memory_bytes")));
}

/* Rows that take one call's time say nothing of an H100's 989 TFLOP/s and 3.35 TB/s. */
static void small_rows_do_not_decide_the_rates_of_large_sizes(void)
{
    g_autoptr(GString) table = g_string_new(HEADER "\n");
    for (int side = 32; side <= 160; side += 32) {
        g_string_append_printf(table, "h100,gemm,bf16,1,%d,%d,%d,5e-6\n", side, side, side);
        g_string_append_printf(table, "h100,add,fp32,1,%d,%d,0,5e-6\n", side, side);
    }
    write_file("small.csv", "%s", table->str);
    write_file("large.csv",
               HEADER "\nh100,gemm,bf16,1,16384,16384,16384,\n"
                      "h100,gemm,bf16,1,1,16384,16384,\nh100,add,fp32,1,16384,16384,0,\n");
    json_auto_t *result = paddock_json("calibrate kernels small.csv --predict large.csv");
    double least_s[] = {2 * pow(16384, 3) / 989e12, 2 * pow(16384, 2) / 3.35e12,
                        12 * pow(16384, 2) / 3.35e12};
    for (size_t i = 0; i < G_N_ELEMENTS(least_s); i++) {
        const json_t *row = json_array_get(json_object_get(result, "predictions"), i);
        assert_near(pd_json_get(row, "time_s"), 1.3 * least_s[i], 0.24);
        g_assert_cmpstr(pd_json_get_text(row, "origin"), ==, "assumed");
    }
}

static void a_part_stands_for_the_library_with_most_rows(void)
{
    g_autoptr(GString) table = g_string_new(HEADER ",impl\n");
    append_products(table, "toy", 2, ",old");
    append_products(table, "toy", 1, ",new");
    write_file("two.csv", "%stoy,gemm,bf16,1,512,512,512,%g,new\n", table->str,
               product_s(512, 512, 512));
    write_file("more.csv", "kernel,dtype,batch,m,n,k,impl\ngemm,bf16,1,4096,4096,4096,\n"
                           "gemm,bf16,1,4096,4096,4096,old\n");
    json_auto_t *result = paddock_json("calibrate kernels two.csv --predict more.csv");
    assert_near(number_at(result, "predictions.0.time_s"), product_s(4096, 4096, 4096), 0.02);
    assert_near(number_at(result, "predictions.1.time_s"), 2 * product_s(4096, 4096, 4096), 0.02);
    assert_near(number_at(result, "other_libraries.0.slowdown"), 2, 0.02);
}

static void a_bad_row_is_refused_with_its_line(void)
{
    static const char *const cases[][2] = {
        {"a100,gemm,int4,1,8,8,8,1e-5", "dtype: 'int4' is unknown*bf16"},
        {"a100,conv,fp16,1,8,8,8,1e-5", "kernel: 'conv' is unknown*gemm"},
        {"a100,gemm,fp16,1,8,8,8,0", "time_s: '0' is too small"},
        {"a100,gemm,fp16,1,8,8,8,", "time_s"},
        {"a100,gemm,fp16,1,8,8.5,8,1e-5", "n: '8.5' must be a whole number"},
        {"a100,gemm,fp16,1,8,8,0,1e-5", "k: '0' is too small"},
        {"a100,attention_fwd,bf16,1,8,8,8,1e-5", "needs the column 'heads'"},
        {"a100,mlp_step,fp32,1,,,,1e-5", "widths"},
        {"a100,gemm,bf16,1,8192,8192,8192,0.003", "366.5 TFLOP/s*above the peak*312"},
        {"a100,gemm,fp32,1,8192,8192,8192,0.01", "in fp32, above the peak*19.5"},
        {"a100,add,fp32,1,16384,16384,0,0.001", "3.221 TB/s*above the peak*2.039"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_table("a100", cases[i][0]);
        g_autofree char *pattern = g_strdup_printf("*table.csv:130: *%s*", cases[i][1]);
        paddock_fails(2, pattern, "calibrate kernels table.csv --gpu a100 --out never.yaml");
        g_assert_false(g_file_test("never.yaml", G_FILE_TEST_EXISTS));
    }
    write_table("toy", "toy,gemm,bf16,1,8192,8192,8192,1e-6");
    paddock_fails(2, "*table.csv:130: *any device*", "calibrate kernels table.csv --gpu toy");
}

static void what_is_unclear_or_too_little_is_refused(void)
{
    write_table("toy", "");
    paddock_fails(2, "*table.csv: *other, toy; choose one with --gpu*",
                  "calibrate kernels table.csv");
    paddock_fails(2, "*no table has a row of 'tyo'*",
                  "calibrate kernels table.csv --gpu toy --gpu tyo");
    write_file("short.csv", "gpu,kernel,dtype,batch,m,n,time_s\ntoy,gemm,fp16,1,8,8,1e-5\n");
    paddock_fails(2, "*short.csv:1: *k*", "calibrate kernels short.csv");
    g_autoptr(GString) in_ms = g_string_new(HEADER "\n");
    append_products(in_ms, "a100", 1000, "");
    write_file("ms.csv", "%s", in_ms->str);
    paddock_fails(2, "*ms.csv:2: *must be in seconds*", "calibrate kernels ms.csv");
    write_file("few.csv", HEADER "\ntoy,gemm,fp16,1,8,8,8,1e-5\n");
    paddock_fails(2, "*too few rows*", "calibrate kernels few.csv");
    write_file("wide.csv", HEADER "\ntoy,gemm,fp32,1,8,8,8,\n");
    paddock_fails(2, "*wide.csv:2: *'product_fp32'*",
                  "calibrate kernels table.csv --gpu toy --predict wide.csv");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(it_predicts_new_sizes_in_the_files_order);
    ADD_TEST(another_sources_times_give_the_error_of_the_predictions);
    ADD_TEST(the_profile_runs_and_says_where_each_part_is_from);
    ADD_TEST(a_known_gpu_keeps_the_shipped_parts_that_were_not_timed);
    ADD_TEST(parts_of_another_device_are_not_called_measured);
    ADD_TEST(small_rows_do_not_decide_the_rates_of_large_sizes);
    ADD_TEST(a_part_stands_for_the_library_with_most_rows);
    ADD_TEST(a_bad_row_is_refused_with_its_line);
    ADD_TEST(what_is_unclear_or_too_little_is_refused);
    return g_test_run();
}
