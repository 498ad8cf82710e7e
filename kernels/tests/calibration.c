/* A small real calibration and its table and profile. Nothing here depends on how fast it ran. */
#include <stdlib.h>
#include <string.h>

#include "kernels/calibrate.h"
#include "tests/check.h"

static bool calibrate(pk_calibration *calibration, pk_calibration_options options)
{
    return pk_calibrate(calibration, pk_dense_cpu(&test_error), pk_mf_cpu(&test_error), &options,
                        &test_error);
}

typedef bool text_writer(const pk_calibration *calibration, FILE *stream, pk_error *error);

static const char *text_of(const pk_calibration *calibration, text_writer *writer, size_t room)
{
    char *text = test_array(room + 1, 1);
    FILE *stream = fmemopen(text, room, "w");
    if (!stream) {
        return NULL;
    }
    bool written = writer(calibration, stream, &test_error);
    fclose(stream);
    return written ? text : NULL;
}

static void a_calibration_measures_every_kernel_in_fp32(void)
{
    pk_calibration *calibration = test_array(1, sizeof *calibration);
    CHECK(calibrate(calibration, (pk_calibration_options){
                                     .threads = 1, .repeats = 2, .largest_bytes = 2 << 20}));
    CHECK(calibration->omission_count == 0 && pk_calibration_fit(calibration, &test_error));
    for (pk_operation_kind kind = 0; kind < PK_OP_COUNT; kind++) {
        test_context("%s", pk_operation_name(kind));
        pk_kernel part = pk_operation_kernel(&(pk_operation){.kind = kind, .precision = PK_FP32});
        CHECK(calibration->fit.model.parts[part].origin == PK_ORIGIN_MEASURED);
        CHECK(calibration->fit.errors[part].rows > 0);
    }
    const char *text = text_of(calibration, pk_calibration_write_profile, 1 << 16);
    CHECK(text && strstr(text, "version: 2\nsource: \"measured\"\n") == text);
    CHECK(strstr(text, "(1 thread") && strstr(text, "OpenBLAS"));
}

static void a_table_leaves_cells_without_a_meaning_empty(void)
{
    const pk_measurement rows[] = {
        {{PK_OP_BMM, PK_FP8, 2, 16, 32, .k = 48}, 1.5e-6, 0.25},
        {{PK_OP_ATTENTION_BWD, PK_BF16, 2, 10, 20, 64, 8, 4, 32, .causal = true}, 2e-3, 0},
        {{PK_OP_ADAM, PK_FP32, 1, 3, .n = 16777216}, 1, 0},
        {{PK_OP_MLP_STEP, .batch = 64, .mlp = {2, {784, 256, 10}}}, 1, 0},
        {{PK_OP_FACTORISATION, PK_FP32, 900, 80, 10, 32, .barriers = 7, .chain = 50}, 1, 0},
    };
    pk_calibration *calibration = test_array(1, sizeof *calibration);
    strcpy(calibration->device.name, "g");
    memcpy(calibration->timings, rows, sizeof rows);
    calibration->timing_count = sizeof rows / sizeof *rows;
    const char *expected = "gpu,kernel,dtype,batch,m,n,k,time_s,heads,kv_heads,causal,value_dim,"
                           "widths,barriers,chain,spread,processor\n"
                           "g,bmm,fp8,2,16,32,48,1.500000e-06,,,,,,,,0.2500,cpu\n"
                           "g,attention_bwd,bf16,2,10,20,64,2.000000e-03,8,4,1,32,,,,0.0000,cpu\n"
                           "g,adam,fp32,1,3,16777216,,1.000000e+00,,,,,,,,0.0000,cpu\n"
                           "g,mlp_step,fp32,64,,,,1.000000e+00,,,,,784-256-10,,,0.0000,cpu\n"
                           "g,factorisation,fp32,900,80,10,32,1.000000e+00,,,,,,7,50,0.0000,cpu\n";
    const char *text = text_of(calibration, pk_calibration_write_table, 1 << 16);
    CHECK(text && strcmp(text, expected) == 0);
}

static void names_are_made_safe_and_a_full_stream_is_an_error(void)
{
    pk_calibration *calibration = test_array(1, sizeof *calibration);
    strcpy(calibration->device.name, "=a\"b, c\n");
    calibration->timing_count = 1;
    const char *text = text_of(calibration, pk_calibration_write_profile, 1 << 16);
    CHECK(text && strstr(text, "device: \"=a\\x22b, c\\x0a\"\n"));
    text = text_of(calibration, pk_calibration_write_table, 1 << 16);
    CHECK(text && strstr(text, "processor\nab c,gemm,"));
    CHECK(!text_of(calibration, pk_calibration_write_profile, 16));
    CHECK(test_error_says(PK_ERROR_OUTPUT, "cannot write"));
    CHECK(!text_of(calibration, pk_calibration_write_table, 16));
    CHECK(test_error_says(PK_ERROR_OUTPUT, "cannot write the table"));
}

static void bad_options_are_refused(void)
{
    pk_calibration *calibration = test_array(1, sizeof *calibration);
    CHECK_REFUSED(calibrate(calibration, (pk_calibration_options){.repeats = 0}), "0 repeats");
    CHECK_REFUSED(calibrate(calibration, (pk_calibration_options){.repeats = 1}), "sizes");
}

int main(void)
{
    RUN(a_calibration_measures_every_kernel_in_fp32);
    RUN(a_table_leaves_cells_without_a_meaning_empty);
    RUN(names_are_made_safe_and_a_full_stream_is_an_error);
    RUN(bad_options_are_refused);
    return test_finish();
}
