/* The kernels that a calibration times, on one back end. The argument is cpu, gpu or fibres. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "tests/call_check.h"
#include "tests/call_reference.h"
#include "tests/check.h"

static pk_dense dense;
static bool on_fibres; /* which are too slow for large sizes */

static pk_operation sized(pk_operation_kind kind, double batch, double m, double n, double k)
{
    return (pk_operation){.kind = kind, .batch = batch, .m = m, .n = n, .k = k};
}

static pk_operation with_heads(pk_operation attention, double heads, double kv_heads, bool causal)
{
    attention.heads = heads;
    attention.kv_heads = kv_heads;
    attention.value_dim = attention.k;
    attention.causal = causal;
    return attention;
}

static void check_once(pk_operation operation, bool is_replayed)
{
    test_context("%s in %s, %g of %g by %g by %g", pk_operation_name(operation.kind),
                 pk_precision_name(operation.precision), operation.batch, operation.m, operation.n,
                 operation.k);
    CHECK(call_matches_reference(&dense, &operation, is_replayed));
}

/* In each precision that the device has a kernel for. Only a real GPU may have none. */
static void check_as(pk_operation operation, bool is_replayed)
{
    int checked = 0;
    for (operation.precision = 0; operation.precision < PK_PRECISION_COUNT; operation.precision++) {
        if (dense.backend->supports(&dense, &operation, &test_error)) {
            check_once(operation, is_replayed);
            checked++;
        }
    }
    if (checked == 0) {
        printf("# this device has no %s\n", pk_operation_name(operation.kind));
        CHECK(dense.device.is_gpu && !on_fibres);
    }
}

static void check(pk_operation operation)
{
    check_as(operation, false);
}

static void products_match_the_reference(void)
{
    check(sized(PK_OP_GEMM, 1, 5, 7, 3));
    check(sized(PK_OP_GEMM, 1, 16, 48, 32));
    check(sized(PK_OP_BMM, 3, 32, 16, 48));
    if (!on_fibres) {
        check(sized(PK_OP_GEMM, 1, 256, 384, 512));
    }
}

/* The rows fill part of a warp, part of a second, and the largest block. The fibres have more of
 * the first sort than blocks at once, and a CPU shares the last size among its threads. */
static void check_pass(pk_operation_kind kind)
{
    check(sized(kind, 2, 19, 24, 0));
    check(sized(kind, 1, 3, 520, 0));
    check(sized(kind, 1, 3, 8192, 0));
    if (!on_fibres) {
        check(sized(kind, 1, 1027, 2048, 0));
    }
}

static void element_wise_passes_match_the_reference(void)
{
    check_pass(PK_OP_ADD);
    check_pass(PK_OP_GELU);
    check_pass(PK_OP_SILU_MUL);
}

static void softmax_matches_the_reference(void)
{
    check_pass(PK_OP_SOFTMAX);
}

static void layernorm_matches_the_reference_both_ways(void)
{
    check_pass(PK_OP_LAYERNORM_BWD);
}

static void rmsnorm_matches_the_reference_both_ways(void)
{
    check_pass(PK_OP_RMSNORM_BWD);
}

static void adam_matches_the_reference(void)
{
    check_pass(PK_OP_ADAM);
}

/* Lengths that end inside a tile, queries fewer than keys, and both widths. */
static void attention_matches_the_reference_both_ways(void)
{
    check(with_heads(sized(PK_OP_ATTENTION_BWD, 1, 140, 140, 64), 1, 1, true));
    check(with_heads(sized(PK_OP_ATTENTION_BWD, 1, 70, 100, 64), 2, 1, true));
    check(with_heads(sized(PK_OP_ATTENTION_BWD, 1, 20, 70, 128), 1, 1, false));
    check(with_heads(sized(PK_OP_ATTENTION_BWD, 2, 3, 5, 64), 4, 2, false));
    if (!on_fibres) {
        check(with_heads(sized(PK_OP_ATTENTION_BWD, 2, 512, 512, 128), 4, 2, true));
    }
}

static void a_replay_does_what_was_recorded(void)
{
    check_as(sized(PK_OP_GEMM, 1, 16, 48, 32), true);
    check_as(sized(PK_OP_LAYERNORM_BWD, 1, 5, 24, 0), true);
    /* A second step, as when recording ran the kernel too, would not match. */
    check_as(sized(PK_OP_ADAM, 1, 5, 24, 0), true);
    check_as(with_heads(sized(PK_OP_ATTENTION_FWD, 1, 3, 5, 128), 1, 1, false), true);
}

/* Uniform from -1 to 1 has a mean of 0 and a mean square of 1/3. Over 4096 values, 0.04 is more
 * than four standard errors of either. */
static void check_operand(pk_arena *arena, pk_precision precision)
{
    pk_operation product = sized(PK_OP_GEMM, 1, 64, 64, 64);
    product.precision = precision;
    if (!dense.backend->supports(&dense, &product, &test_error)) {
        return;
    }
    pk_call call = pk_call_describe(&product);
    void *block = pk_arena_add(arena, NULL, pk_call_bytes(&call), &test_error);
    CHECK(block);
    pk_call_place(&call, block);
    pk_dense_prepare(&dense, &call);
    const double *values = call_read(&dense, &call.arrays[PK_INPUT]);
    CHECK(values);
    double mean = 0;
    double mean_square = 0;
    for (size_t index = 0; index < 4096; index++) {
        mean += values[index] / 4096;
        mean_square += values[index] * values[index] / 4096;
    }
    CHECK_NEAR(mean, 0, 0.04);
    /* In fp8 each of 8 exponents is as likely. The top one's values have a mean square of 2.15, and
     * each below has a quarter of the last: 2.15 (4 / 3) / 8. */
    CHECK_NEAR(mean_square, precision == PK_FP8 ? 0.358 : 1.0 / 3, 0.04);
}

static void operands_are_random(void)
{
    for (pk_precision precision = 0; precision < PK_PRECISION_COUNT; precision++) {
        test_context("%s", pk_precision_name(precision));
        pk_arena arena = {.runtime = dense.backend->runtime};
        check_operand(&arena, precision);
        pk_arena_clear(&arena);
    }
}

/* The dot product of the reference's result with the gradient that it is given. */
static double reference_loss(const pk_call *call, double *const *arrays)
{
    for (pk_role role = 0; role < PK_ROLE_COUNT; role++) {
        if (arrays[role] && !call->arrays[role].is_filled) {
            memset(arrays[role], 0, call->arrays[role].count * sizeof(double));
        }
    }
    reference_call(&call->operation, arrays);
    double loss = 0;
    for (size_t index = 0; index < call->arrays[PK_RESULT].count; index++) {
        loss += arrays[PK_RESULT][index] * arrays[PK_RESULT_GRADIENT][index];
    }
    return loss;
}

/* The gradient of `varied` lies in `gradient`, from `offset` on. */
static void check_slopes(pk_operation operation, pk_role varied, pk_role gradient, size_t offset)
{
    const double nudge = 1e-5;
    pk_call call = pk_call_describe(&operation);
    double *arrays[PK_ROLE_COUNT] = {0};
    for (pk_role role = 0; role < PK_ROLE_COUNT; role++) {
        size_t count = call.arrays[role].count;
        arrays[role] = count > 0 ? test_array(count, sizeof(double)) : NULL;
        for (size_t index = 0; index < count; index++) {
            arrays[role][index] = sin((double)(index * index + role));
        }
    }
    for (size_t index = 0; index < call.arrays[varied].count; index++) {
        test_context("%s, value %zu of pk_role %d", pk_operation_name(operation.kind), index,
                     (int)varied);
        arrays[varied][index] += nudge;
        double above = reference_loss(&call, arrays);
        arrays[varied][index] -= 2 * nudge;
        double below = reference_loss(&call, arrays);
        arrays[varied][index] += nudge;
        reference_loss(&call, arrays);
        CHECK_NEAR(arrays[gradient][offset + index], (above - below) / (2 * nudge), 1e-7);
    }
}

static void the_reference_gradients_match_finite_differences(void)
{
    pk_operation attention = with_heads(sized(PK_OP_ATTENTION_BWD, 1, 3, 4, 5), 4, 2, true);
    check_slopes(attention, PK_INPUT, PK_INPUT_GRADIENT, 0);
    check_slopes(attention, PK_KEYS, PK_KEY_GRADIENT, 0);
    check_slopes(attention, PK_VALUES, PK_VALUE_GRADIENT, 0);
    pk_operation norm = sized(PK_OP_LAYERNORM_BWD, 1, 3, 7, 0);
    check_slopes(norm, PK_INPUT, PK_INPUT_GRADIENT, 0);
    check_slopes(norm, PK_WEIGHTS, PK_WEIGHT_GRADIENT, 0);
    check_slopes(norm, PK_BIASES, PK_WEIGHT_GRADIENT, 7);
    norm.kind = PK_OP_RMSNORM_BWD;
    check_slopes(norm, PK_INPUT, PK_INPUT_GRADIENT, 0);
    check_slopes(norm, PK_WEIGHTS, PK_WEIGHT_GRADIENT, 0);
}

/* A bit for each precision that a GPU of this major compute capability has the kernel in. */
static unsigned precisions_on(const char *generation, pk_operation operation)
{
    pk_dense other;
    setenv("FIBRES_GENERATION", generation, 1);
    if (!pk_dense_open(&other, dense.backend, 0, &test_error)) {
        return UINT32_MAX;
    }
    unsigned found = 0;
    for (operation.precision = 0; operation.precision < PK_PRECISION_COUNT; operation.precision++) {
        if (other.backend->supports(&other, &operation, &test_error)) {
            found |= 1U << operation.precision;
        }
    }
    pk_dense_close(&other);
    return found;
}

static void each_generation_has_its_own_precisions(void)
{
    const unsigned volta = 1 << PK_FP32 | 1 << PK_FP16;
    const unsigned ampere = volta | 1 << PK_TF32 | 1 << PK_BF16;
    pk_operation product = sized(PK_OP_GEMM, 1, 16, 16, 16);
    CHECK(precisions_on("7", product) == volta);
    CHECK(precisions_on("8", product) == ampere);
    CHECK(precisions_on("9", product) == (ampere | 1 << PK_FP8));
    pk_operation attention = with_heads(sized(PK_OP_ATTENTION_FWD, 1, 8, 8, 64), 1, 1, false);
    CHECK(precisions_on("7", attention) == 0);
    CHECK(precisions_on("8", attention) == (1 << PK_FP16 | 1 << PK_BF16));
}

int main(int argc, char **argv)
{
    const char *target = argc == 2 ? argv[1] : "cpu";
    bool is_cpu = strcmp(target, "cpu") == 0;
    on_fibres = strcmp(target, "fibres") == 0;
    const pk_dense_backend *backend =
        is_cpu ? pk_dense_cpu(&test_error) : pk_dense_gpu(&test_error);
    if (!backend || !pk_dense_open(&dense, backend, is_cpu ? 2 : 0, &test_error)) {
        return test_skip(test_error.message);
    }
    RUN(operands_are_random);
    RUN(products_match_the_reference);
    RUN(element_wise_passes_match_the_reference);
    RUN(adam_matches_the_reference);
    RUN(softmax_matches_the_reference);
    RUN(layernorm_matches_the_reference_both_ways);
    RUN(rmsnorm_matches_the_reference_both_ways);
    RUN(attention_matches_the_reference_both_ways);
    if (is_cpu) {
        RUN(the_reference_gradients_match_finite_differences);
    } else {
        RUN(a_replay_does_what_was_recorded);
    }
    if (on_fibres) {
        RUN(each_generation_has_its_own_precisions);
    }
    pk_dense_close(&dense);
    return test_finish();
}
