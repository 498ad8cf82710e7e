#include <math.h>

#include "base/host.h"
#include "bench/tables.h"
#include "calibrate/rig.h"

/* Assumed: streams far longer than any cache, and products that reach a BLAS's peak. */
enum {
    STREAM_FLOATS = 1 << 26,
    CPU_PRODUCT_SIDE = 2048,
    GPU_PRODUCT_SIDE = 8192,
    REPEATS = 5
};

static const pk_case cases[] = {
    {.count = STREAM_FLOATS},
    {.mlp = {2, {784, 256, 10}}, .count = 128},
    {.mlp = {3, {784, 1024, 1024, 10}}, .count = 512},
    {.mlp = {3, {2048, 4096, 2048, 1000}}, .count = 1024},
};

static bool time_best(pk_rig *rig, pk_kernel kernel, const pk_case *recipe, double *best_s,
                      pk_error *error)
{
    *best_s = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double time_s = 0;
        if (!pk_rig_time(rig, kernel, recipe, &time_s, error)) {
            return false;
        }
        *best_s = fmin(*best_s, time_s);
    }
    return true;
}

static bool find_peak(pk_rig *rig, double *flops_per_s, pk_error *error)
{
    _Static_assert(GPU_PRODUCT_SIDE * GPU_PRODUCT_SIDE <= STREAM_FLOATS, "the operands must fit");
    pk_dense *dense = rig->dense;
    uint32_t side = dense->device.is_gpu ? GPU_PRODUCT_SIDE : CPU_PRODUCT_SIDE;
    pk_product product = {side,
                          side,
                          side,
                          .left = rig->parameters,
                          .right = rig->parameters,
                          .result = rig->gradient};
    *flops_per_s = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double time_s = 0;
        dense->backend->start_clock(dense);
        dense->backend->multiply(dense, &product);
        if (!dense->backend->stop_clock(dense, &time_s, error)) {
            return false;
        }
        *flops_per_s = fmax(*flops_per_s, 2 * pow(side, 3) / time_s);
    }
    return true;
}

static bool print_streams(pk_rig *rig, double *roofline_bytes_per_s, pk_error *error)
{
    double sum_s = 0;
    double update_s = 0;
    if (!time_best(rig, PK_KERNEL_REDUCTION, &cases[0], &sum_s, error) ||
        !time_best(rig, PK_KERNEL_UPDATE, &cases[0], &update_s, error)) {
        return false;
    }
    double sum_rate =
        pk_operation_work(&(pk_operation){PK_OP_REDUCTION, PK_FP32, 1, 1, .n = STREAM_FLOATS})
            .bytes /
        sum_s;
    double update_rate =
        pk_operation_work(&(pk_operation){PK_OP_MOMENTUM, PK_FP32, 1, 1, .n = STREAM_FLOATS})
            .bytes /
        update_s;
    double reported = rig->dense->device.memory_bytes_per_s;
    double roofline = reported > 0 ? reported : sum_rate;
    printf("\n## Streams\n\nThe roofline is %.0f GB/s, %s.\n\n", roofline / 1e9,
           reported > 0 ? "as the device reports" : "the speed of the sum");
    printf("| Kernel | GB/s | Of roofline |\n|---|---|---|\n");
    printf("| sum | %.0f | %.0f%% |\n", sum_rate / 1e9, 100 * sum_rate / roofline);
    printf("| update | %.0f | %.0f%% |\n", update_rate / 1e9, 100 * update_rate / roofline);
    *roofline_bytes_per_s = roofline;
    return true;
}

static bool print_steps(pk_rig *rig, pk_error *error)
{
    double peak = 0;
    if (!find_peak(rig, &peak, error)) {
        return false;
    }
    printf("\n## Dense step\n\nThe BLAS's peak is %.0f GFLOP/s, on a large square product.\n\n",
           peak / 1e9);
    printf("| Parameters | Batch | Step (ms) | Of peak |\n|---|---|---|---|\n");
    for (const pk_case *recipe = cases + 1; recipe < cases + PK_COUNT_OF(cases); recipe++) {
        double step_s = 0;
        if (!time_best(rig, PK_KERNEL_MLP, recipe, &step_s, error)) {
            return false;
        }
        printf("| %zu | %zu | %.3f | %.0f%% |\n", pk_mlp_parameter_count(&recipe->mlp),
               recipe->count, 1e3 * step_s,
               100 *
                   pk_operation_work(&(pk_operation){PK_OP_MLP_STEP, .batch = (double)recipe->count,
                                                     .mlp = recipe->mlp})
                       .flops /
                   step_s / peak);
    }
    return true;
}

bool bench_dense(pk_dense *dense, double *roofline_bytes_per_s, pk_error *error)
{
    pk_rig rig;
    bool ok = pk_rig_prepare(&rig, dense, cases, PK_COUNT_OF(cases), error) &&
              print_streams(&rig, roofline_bytes_per_s, error) && print_steps(&rig, error);
    pk_arena_clear(&rig.arena);
    return ok;
}
