/* How a GPU is calibrated, on a made-up one whose clock counts made-up times. */
#include <stdlib.h>
#include <string.h>

#include "calibrate/cases.h"
#include "mf/backend.h"
#include "tests/check.h"

/* Every call takes `call_s` under the power cap. But the GPU is faster while it is cold, for a
 * while after it starts on a new product, and now and then. A launch adds to a call's time. */
static const double call_s = 1e-4;
static const double cold_s = 4;
static const double burst_s = 0.2;
static const double launch_s = 5e-5;

static struct made_up_gpu {
    double now_s;
    double filled_s; /* when the last operands were */
    double speed;    /* of the window under way */
    unsigned windows;
    pk_operation_kind kind;
    uint32_t recorded_calls;
    bool is_open;
    pk_operation_kind broken;
    pk_precision lacking;
} gpu;

/* The dense back end takes the GPU, and so every factorisation fails. */
static bool describe(uint32_t threads, pk_device *device, pk_error *error)
{
    (void)threads;
    *device = (pk_device){"made up", .is_gpu = true, .processors = 8, .memory_bytes = 1 << 30};
    return !gpu.is_open || PK_FAIL(error, PK_ERROR_DEVICE, "the GPU is taken");
}

static void *allocate(size_t bytes, pk_error *error)
{
    return pk_cpu_runtime.allocate(bytes, error);
}

static const pk_runtime runtime = {describe, allocate, free, NULL};

static bool open_gpu(pk_dense *dense, pk_error *error)
{
    (void)dense;
    (void)error;
    gpu.is_open = true;
    return true;
}

static void close_gpu(pk_dense *dense)
{
    (void)dense;
    gpu.is_open = false;
}

static void start_clock(pk_dense *dense)
{
    dense->started_s = gpu.now_s;
    bool is_bursting = gpu.kind == PK_OP_GEMM && gpu.now_s < gpu.filled_s + burst_s;
    gpu.windows++;
    gpu.speed = gpu.now_s < cold_s || is_bursting || gpu.windows % 3 == 0 ? 1.25 : 1;
}

static bool stop_clock(pk_dense *dense, double *elapsed_s, pk_error *error)
{
    *elapsed_s = gpu.now_s - dense->started_s;
    return !dense->failed || PK_FAIL(error, PK_ERROR_DEVICE, "the kernel broke");
}

/* An MLP's step, a momentum step and a reduction would need more of a back end. */
static bool supports(const pk_dense *dense, const pk_operation *operation, pk_error *error)
{
    (void)dense;
    return (operation->kind <= PK_OP_ADAM && operation->precision != gpu.lacking) ||
           PK_FAIL(error, PK_ERROR_DEVICE, "it has no such kernel");
}

static void fill(pk_dense *dense, const pk_array *array, uint32_t seed)
{
    (void)dense;
    (void)array;
    (void)seed;
    gpu.filled_s = gpu.now_s;
}

static void run_call(pk_dense *dense, const pk_call *call)
{
    gpu.kind = call->operation.kind;
    gpu.now_s += launch_s + call_s;
    dense->failed = dense->failed || gpu.kind == gpu.broken;
}

static bool record(pk_dense *dense, const pk_call *call, uint32_t calls)
{
    (void)dense;
    (void)call;
    gpu.recorded_calls = calls;
    return true;
}

static void replay(pk_dense *dense)
{
    (void)dense;
    gpu.now_s += gpu.recorded_calls * call_s / gpu.speed;
}

static const pk_dense_backend backend = {
    .runtime = &runtime,
    .open = open_gpu,
    .close = close_gpu,
    .start_clock = start_clock,
    .stop_clock = stop_clock,
    .supports = supports,
    .fill = fill,
    .call = run_call,
    .record = record,
    .replay = replay,
};

static pk_calibration *calibrate(pk_operation_kind broken, pk_precision lacking)
{
    gpu = (struct made_up_gpu){.broken = broken, .lacking = lacking};
    const pk_mf_backend factorisation = {.runtime = &runtime};
    const pk_calibration_options options = {.repeats = 9, .largest_bytes = 2 << 20};
    pk_calibration *calibration = test_array(1, sizeof *calibration);
    bool is_done = pk_calibrate(calibration, &backend, &factorisation, &options, &test_error);
    return is_done ? calibration : NULL;
}

static void times_are_those_under_the_cap_and_without_launches(void)
{
    pk_calibration *calibration = calibrate(PK_OP_COUNT, PK_PRECISION_COUNT);
    CHECK(calibration && calibration->timing_count > 0);
    for (size_t index = 0; index < calibration->timing_count; index++) {
        test_context("timing %zu", index);
        CHECK_NEAR(calibration->timings[index].time_s, call_s, 1e-6 * call_s);
        CHECK_NEAR(calibration->timings[index].spread, 0.25, 1e-6);
    }
    CHECK(pk_calibration_fit(calibration, &test_error));
    /* It is fitted, but sizes of 2 MiB do not show the rate of large products. */
    CHECK(calibration->fit.rows[PK_KERNEL_PRODUCT_FP8] > 0);
    CHECK(calibration->fit.model.parts[PK_KERNEL_PRODUCT_FP8].origin == PK_ORIGIN_ASSUMED);
}

/* How many sizes were skipped for a reason with these words. */
static size_t omitted(const pk_calibration *calibration, pk_operation_kind kind, const char *words)
{
    size_t sizes = 0;
    for (size_t index = 0; index < calibration->omission_count; index++) {
        const pk_omission *omission = &calibration->omissions[index];
        if (omission->kind == kind && strstr(omission->reason.message, words)) {
            sizes += omission->sizes;
        }
    }
    return sizes;
}

static void a_kernel_that_fails_or_is_missing_costs_no_other_its_timing(void)
{
    const pk_calibration *whole = calibrate(PK_OP_COUNT, PK_PRECISION_COUNT);
    const pk_calibration *part = calibrate(PK_OP_GELU, PK_TF32);
    CHECK(whole && part);
    size_t broken = 0;
    size_t lacking = 0;
    for (size_t index = 0; index < whole->timing_count; index++) {
        broken += whole->timings[index].operation.kind == PK_OP_GELU;
        lacking += whole->timings[index].operation.precision == PK_TF32;
    }
    CHECK(broken > 0 && omitted(part, PK_OP_GELU, "broke") == broken);
    CHECK(lacking > 0 && omitted(part, PK_OP_GEMM, "no such kernel") == lacking);
    CHECK(omitted(part, PK_OP_FACTORISATION, "taken") > 0);
    CHECK(part->timing_count == whole->timing_count - broken - lacking);
}

/* A part has about 8 rates, and a fifth of its sizes are left out. */
static void check_sizes(bool is_gpu)
{
    gpu.lacking = PK_PRECISION_COUNT;
    const pk_dense dense = {.backend = &backend, .device.is_gpu = is_gpu};
    pk_operation *cases = test_array(PK_MAX_TIMINGS, sizeof *cases);
    size_t count =
        pk_cases_list(&dense, pk_calibration_default_options(is_gpu).largest_bytes, cases);
    CHECK(count < PK_MAX_TIMINGS);
    size_t sizes[PK_KERNEL_COUNT][PK_PRECISION_COUNT] = {0};
    for (size_t index = 0; index < count; index++) {
        sizes[pk_operation_kernel(&cases[index])][cases[index].precision]++;
    }
    for (size_t index = 0; index < count; index++) {
        pk_kernel part = pk_operation_kernel(&cases[index]);
        test_context("%s", pk_kernel_name(part));
        CHECK(sizes[part][cases[index].precision] >= (part <= PK_KERNEL_PRODUCT_FP8 ? 30 : 15));
    }
}

static void every_part_gets_enough_sizes_for_its_fit(void)
{
    check_sizes(true);
    check_sizes(false);
}

int main(void)
{
    RUN(times_are_those_under_the_cap_and_without_launches);
    RUN(a_kernel_that_fails_or_is_missing_costs_no_other_its_timing);
    RUN(every_part_gets_enough_sizes_for_its_fit);
    return test_finish();
}
