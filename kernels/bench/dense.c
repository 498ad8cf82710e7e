#include <math.h>

#include "base/host.h"
#include "bench/tables.h"
#include "calibrate/survey.h"

/* Assumed: streams far longer than any cache, and products that reach a BLAS's peak. */
enum {
    STREAM_FLOATS = 1 << 26,
    CPU_PRODUCT_SIDE = 2048,
    GPU_PRODUCT_SIDE = 8192,
    REPEATS = 5
};

/* The places of the cases. MLP steps fill the rest. */
enum {
    SUM,
    UPDATE,
    PRODUCT,
    FIRST_STEP,
    CASES = FIRST_STEP + 3
};

static void print_streams(const pk_device *device, const pk_operation *cases, const double *times_s,
                          double *roofline_bytes_per_s)
{
    double sum_rate = pk_operation_work(&cases[SUM]).bytes / times_s[SUM];
    double update_rate = pk_operation_work(&cases[UPDATE]).bytes / times_s[UPDATE];
    double reported = device->memory_bytes_per_s;
    double roofline = reported > 0 ? reported : sum_rate;
    printf("\n## Streams\n\nThe roofline is %.0f GB/s, %s.\n\n", roofline / 1e9,
           reported > 0 ? "as the device reports" : "the speed of the sum");
    printf("| Kernel | GB/s | Of roofline |\n|---|---|---|\n");
    printf("| sum | %.0f | %.0f%% |\n", sum_rate / 1e9, 100 * sum_rate / roofline);
    printf("| update | %.0f | %.0f%% |\n", update_rate / 1e9, 100 * update_rate / roofline);
    *roofline_bytes_per_s = roofline;
}

static void print_steps(const pk_operation *cases, const double *times_s)
{
    double peak = pk_operation_work(&cases[PRODUCT]).flops / times_s[PRODUCT];
    printf("\n## Dense step\n\nThe BLAS's peak is %.0f GFLOP/s, on a large square product.\n\n",
           peak / 1e9);
    printf("| Parameters | Batch | Step (ms) | Of peak |\n|---|---|---|---|\n");
    for (int index = FIRST_STEP; index < CASES; index++) {
        const pk_operation *step = &cases[index];
        printf("| %zu | %.0f | %.3f | %.0f%% |\n", pk_mlp_parameter_count(&step->mlp), step->batch,
               1e3 * times_s[index], 100 * pk_operation_work(step).flops / times_s[index] / peak);
    }
}

static bool time_best(pk_rig *rig, const pk_operation *operation, double *best_s, pk_error *error)
{
    *best_s = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double time_s = 0;
        if (!pk_time_burst(rig, operation, &time_s, error)) {
            return false;
        }
        *best_s = fmin(*best_s, time_s);
    }
    return true;
}

bool bench_dense(pk_dense *dense, double *roofline_bytes_per_s, pk_error *error)
{
    double side = dense->device.is_gpu ? GPU_PRODUCT_SIDE : CPU_PRODUCT_SIDE;
    const pk_operation cases[CASES] = {
        [SUM] = {PK_OP_REDUCTION, .batch = 1, .m = 1, .n = STREAM_FLOATS},
        [UPDATE] = {PK_OP_MOMENTUM, .batch = 1, .m = 1, .n = STREAM_FLOATS},
        [PRODUCT] = {PK_OP_GEMM, .batch = 1, .m = side, .n = side, .k = side},
        {PK_OP_MLP_STEP, .batch = 128, .mlp = {2, {784, 256, 10}}},
        {PK_OP_MLP_STEP, .batch = 512, .mlp = {3, {784, 1024, 1024, 10}}},
        {PK_OP_MLP_STEP, .batch = 1024, .mlp = {3, {2048, 4096, 2048, 1000}}},
    };
    double times_s[CASES];
    pk_rig rig;
    bool ok = pk_rig_open(&rig, dense, cases, CASES, error);
    for (int index = 0; index < CASES && ok; index++) {
        ok = time_best(&rig, &cases[index], &times_s[index], error);
    }
    pk_rig_close(&rig);
    if (ok) {
        print_streams(&dense->device, cases, times_s, roofline_bytes_per_s);
        print_steps(cases, times_s);
    }
    return ok;
}
