#include "fit/reach.h"

#include <math.h>

/* Assumed: about an A100, but with fp8. */
static const pk_peaks ordinary_peaks = {
    {[PK_FP32] = 20e12, [PK_TF32] = 150e12, [PK_FP16] = 300e12, [PK_FP8] = 600e12}, 2e12, 0};

/* Assumed: a call shows where the work takes less than this many calls, and data of this size
 * outgrow most of a GPU's cache. */
static const double calls_of_work = 3;
static const double uncached_bytes = 64 << 20;

static pk_cost_rates expected_rates(const pk_cost_model *expected, pk_kernel kernel)
{
    if (expected->parts[kernel].origin != PK_ORIGIN_ABSENT) {
        return expected->parts[kernel].rates;
    }
    pk_cost_model ordinary = {.peaks = ordinary_peaks};
    pk_cost_complete(&ordinary);
    bool is_absent = ordinary.parts[kernel].origin == PK_ORIGIN_ABSENT;
    return ordinary.parts[is_absent ? PK_KERNEL_PRODUCT_FP32 : kernel].rates;
}

pk_reach pk_reach_of(const pk_cost_model *expected, pk_kernel kernel,
                     const pk_measurement *const *rows, size_t count)
{
    pk_cost_rates rates = expected_rates(expected, kernel);
    pk_reach reach = {0};
    for (size_t row = 0; row < count; row++) {
        pk_work work = pk_operation_work(&rows[row]->operation);
        double compute_s = work.flops * rates.flop_s + work.values * rates.value_s;
        double memory_s = work.bytes * rates.byte_s[PK_COST_KNOTS - 1];
        reach.calls |= fmax(compute_s, memory_s) < calls_of_work * rates.call_s;
        reach.compute |= compute_s > fmax(memory_s, calls_of_work * rates.call_s);
        reach.memory |= memory_s > fmax(compute_s, rates.call_s);
        reach.most_reused_bytes = fmax(reach.most_reused_bytes, work.reused_bytes);
    }
    if (pk_kernel_is_pass(kernel)) {
        reach.memory = reach.most_reused_bytes >= uncached_bytes;
    }
    return reach;
}

bool pk_reaches_large_sizes(pk_reach reach, pk_kernel kernel)
{
    return pk_kernel_is_pass(kernel) ? reach.memory : reach.compute;
}
