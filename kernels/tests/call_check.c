#include "tests/call_check.h"

#include <string.h>

#include "tests/call_reference.h"
#include "tests/check.h"

/* Every array starts as bytes of all ones, which are a NaN in each precision. So a value that a
 * kernel fails to write is noticed, and so is one written after the last array. */
enum {
    UNWRITTEN = 0xFF,
    GUARD_BYTES = 4096
};

/* A sign, an exponent and a fraction, as IEEE 754 lays them out. */
static double decode(unsigned bits, int exponent_bits, int fraction_bits)
{
    unsigned sign = 1U << (exponent_bits + fraction_bits);
    if ((bits | sign) == 2 * sign - 1) {
        return NAN;
    }
    int exponent = (int)((bits & (sign - 1)) >> fraction_bits);
    double fraction = ldexp(bits & ((1U << fraction_bits) - 1), -fraction_bits);
    int bias = (1 << (exponent_bits - 1)) - 1;
    double size = exponent == 0 ? ldexp(fraction, 1 - bias) : ldexp(1 + fraction, exponent - bias);
    return bits & sign ? -size : size;
}

static double value_at(const void *bytes, pk_precision precision, size_t index)
{
    switch (precision) {
    case PK_FP8:
        return decode(((const uint8_t *)bytes)[index], 4, 3);
    case PK_FP16:
        return decode(((const uint16_t *)bytes)[index], 5, 10);
    case PK_BF16:
        return decode(((const uint16_t *)bytes)[index], 8, 7);
    default:
        return ((const float *)bytes)[index];
    }
}

double *call_read(pk_dense *dense, const pk_array *array)
{
    void *bytes = test_array(pk_array_bytes(array), 1);
    if (!dense->backend->runtime->copy(bytes, array->values, pk_array_bytes(array), &test_error)) {
        return NULL;
    }
    double *values = test_array(array->count, sizeof *values);
    for (size_t index = 0; index < array->count; index++) {
        values[index] = value_at(bytes, array->precision, index);
    }
    return values;
}

/* As a share of an array's largest value. Rounding to 11 bits, as fp16 and tf32 do, or to the 8 of
 * bf16, moves a value by up to 2^-11 or 2^-8 of itself, and attention rounds three times. In fp32,
 * long sums lose about 2 of its 7 digits; Adam has no sums. */
static double tolerance_of(const pk_operation *operation)
{
    const double tolerances[PK_PRECISION_COUNT] = {
        [PK_FP32] = 1e-5,      [PK_TF32] = 3.0 / 2048, [PK_FP16] = 3.0 / 2048,
        [PK_BF16] = 3.0 / 256, [PK_FP8] = 3.0 / 256,
    };
    return operation->kind == PK_OP_ADAM ? 3e-7 : tolerances[operation->precision];
}

static bool array_matches(pk_dense *dense, const pk_call *call, pk_role role,
                          const double *expected)
{
    const pk_array *array = &call->arrays[role];
    const double *actual = call_read(dense, array);
    if (!actual) {
        return false;
    }
    double largest = 0;
    for (size_t index = 0; index < array->count; index++) {
        largest = fmax(largest, fabs(expected[index]));
    }
    double tolerance = largest * tolerance_of(&call->operation);
    for (size_t index = 0; index < array->count; index++) {
        if (!(fabs(actual[index] - expected[index]) <= tolerance)) {
            return PK_FAIL(&test_error, PK_ERROR_DEVICE, "value %zu of pk_role %d is %g, not %g",
                           index, (int)role, actual[index], expected[index]);
        }
    }
    return true;
}

static bool finish(pk_dense *dense)
{
    double elapsed_s = 0;
    return dense->backend->stop_clock(dense, &elapsed_s, &test_error);
}

static bool launch(pk_dense *dense, const pk_call *call, bool is_replayed)
{
    if (!is_replayed) {
        pk_dense_call(dense, call);
    } else if (dense->backend->record(dense, call, 1)) {
        dense->backend->replay(dense);
    } else {
        return PK_FAIL(&test_error, PK_ERROR_DEVICE, "the call could not be recorded");
    }
    return finish(dense);
}

static bool compare(pk_dense *dense, const pk_call *call, bool is_replayed)
{
    dense->failed = false;
    dense->backend->start_clock(dense);
    pk_dense_prepare(dense, call);
    if (!finish(dense)) {
        return false;
    }
    double *expected[PK_ROLE_COUNT] = {0};
    for (pk_role role = 0; role < PK_ROLE_COUNT; role++) {
        const pk_array *array = &call->arrays[role];
        if (array->count > 0) {
            expected[role] = array->is_filled ? call_read(dense, array)
                                              : test_array(array->count, sizeof(double));
            if (!expected[role]) {
                return false;
            }
        }
    }
    reference_call(&call->operation, expected);
    bool ok = launch(dense, call, is_replayed);
    for (pk_role role = 0; role < PK_ROLE_COUNT && ok; role++) {
        if (expected[role] && role != PK_SCRATCH) {
            ok = array_matches(dense, call, role, expected[role]);
        }
    }
    return ok;
}

bool call_matches_reference(pk_dense *dense, const pk_operation *operation, bool is_replayed)
{
    pk_call call = pk_call_describe(operation);
    size_t bytes = pk_call_bytes(&call);
    char *unwritten = memset(test_array(bytes + GUARD_BYTES, 1), UNWRITTEN, bytes + GUARD_BYTES);
    pk_arena arena = {.runtime = dense->backend->runtime};
    char *block = pk_arena_add(&arena, unwritten, bytes + GUARD_BYTES, &test_error);
    char guard[GUARD_BYTES];
    bool ok = block != NULL;
    if (ok) {
        pk_call_place(&call, block);
        ok = compare(dense, &call, is_replayed) &&
             arena.runtime->copy(guard, block + bytes, GUARD_BYTES, &test_error);
    }
    pk_arena_clear(&arena);
    return ok && (memcmp(guard, unwritten, GUARD_BYTES) == 0 ||
                  PK_FAIL(&test_error, PK_ERROR_DEVICE, "the kernel wrote past its arrays"));
}
