/* Which arrays each kernel has, and where they lie. */
#include "kernels/dense.h"

/* Published: cuBLAS asks for this alignment to use its fastest kernels. */
enum {
    ALIGNMENT_BYTES = 256
};

/* Assumed: small enough that no softmax of an MLP saturates into denormals. */
static const float mlp_spread = 0.04F;

static pk_array written(double count, pk_precision precision)
{
    return (pk_array){.count = (size_t)count, .precision = precision};
}

static pk_array filled(double count, pk_precision precision, float mean, float spread)
{
    return (pk_array){NULL, (size_t)count, precision, true, mean, spread};
}

/* From -1 to 1. A GPU draws less power on zeros, and so runs faster than it would in training. */
static pk_array noise(double count, pk_precision precision)
{
    return filled(count, precision, 0, 2);
}

static void describe_product(const pk_operation *product, pk_array *arrays)
{
    pk_precision precision = product->precision;
    arrays[PK_INPUT] = noise(product->batch * product->m * product->k, precision);
    arrays[PK_OTHER_INPUT] = noise(product->batch * product->n * product->k, precision);
    arrays[PK_RESULT] = written(product->batch * product->m * product->n,
                                precision == PK_FP8 ? PK_BF16 : precision);
}

static void describe_attention(const pk_operation *attention, pk_array *arrays)
{
    pk_precision precision = attention->precision;
    double queries = attention->batch * attention->heads * attention->m;
    double keys = attention->batch * attention->kv_heads * attention->n;
    /* Assumed: from -2 to 2, which gives scores that deviate by about 1, as in a new model. */
    arrays[PK_INPUT] = filled(queries * attention->k, precision, 0, 4);
    arrays[PK_KEYS] = filled(keys * attention->k, precision, 0, 4);
    arrays[PK_VALUES] = noise(keys * attention->value_dim, precision);
    arrays[PK_RESULT] = written(queries * attention->value_dim, precision);
    arrays[PK_STATISTICS] = written(queries, PK_FP32);
    if (attention->kind == PK_OP_ATTENTION_BWD) {
        arrays[PK_RESULT_GRADIENT] = noise(queries * attention->value_dim, precision);
        arrays[PK_INPUT_GRADIENT] = written(queries * attention->k, precision);
        arrays[PK_KEY_GRADIENT] = written(keys * attention->k, precision);
        arrays[PK_VALUE_GRADIENT] = written(keys * attention->value_dim, precision);
        arrays[PK_SCRATCH] = written(queries, PK_FP32);
    }
}

static void describe_norm(const pk_operation *norm, pk_array *arrays)
{
    bool has_biases = norm->kind == PK_OP_LAYERNORM_FWD || norm->kind == PK_OP_LAYERNORM_BWD;
    double rows = norm->batch * norm->m;
    /* Off centre, so that the two norms differ. */
    arrays[PK_INPUT] = filled(rows * norm->n, norm->precision, 0.5F, 2);
    arrays[PK_WEIGHTS] = noise(norm->n, norm->precision);
    if (has_biases) {
        arrays[PK_BIASES] = noise(norm->n, norm->precision);
    }
    arrays[PK_RESULT] = written(rows * norm->n, norm->precision);
    arrays[PK_STATISTICS] = written(2 * rows, PK_FP32);
    if (norm->kind == PK_OP_LAYERNORM_BWD || norm->kind == PK_OP_RMSNORM_BWD) {
        arrays[PK_RESULT_GRADIENT] = noise(rows * norm->n, norm->precision);
        arrays[PK_INPUT_GRADIENT] = written(rows * norm->n, norm->precision);
        arrays[PK_WEIGHT_GRADIENT] = written(has_biases ? 2 * norm->n : norm->n, PK_FP32);
    }
}

static void describe_update(double count, pk_array *arrays)
{
    arrays[PK_WEIGHTS] = noise(count, PK_FP32);
    arrays[PK_WEIGHT_GRADIENT] = noise(count, PK_FP32);
    arrays[PK_FIRST_MOMENT] = noise(count, PK_FP32);
}

static void describe_mlp_step(const pk_operation *step, pk_array *arrays)
{
    double parameters = (double)pk_mlp_parameter_count(&step->mlp);
    size_t scratch = pk_dense_scratch_count(&step->mlp, (size_t)step->batch);
    arrays[PK_INPUT] = filled(step->batch * step->mlp.widths[0], PK_FP32, 0, mlp_spread);
    /* A float's 0 has the bits of the first class. */
    arrays[PK_LABELS] = filled(step->batch, PK_FP32, 0, 0);
    arrays[PK_WEIGHTS] = filled(parameters, PK_FP32, 0, mlp_spread);
    arrays[PK_WEIGHT_GRADIENT] = written(parameters, PK_FP32);
    arrays[PK_FIRST_MOMENT] = filled(parameters, PK_FP32, 0, mlp_spread);
    arrays[PK_SCRATCH] = written((double)scratch, PK_FP32);
}

pk_call pk_call_describe(const pk_operation *operation)
{
    pk_call call = {.operation = *operation};
    pk_array *arrays = call.arrays;
    double count = operation->batch * operation->m * operation->n;
    switch (operation->kind) {
    case PK_OP_GEMM:
    case PK_OP_BMM:
        describe_product(operation, arrays);
        break;
    case PK_OP_ATTENTION_FWD:
    case PK_OP_ATTENTION_BWD:
        describe_attention(operation, arrays);
        break;
    case PK_OP_ADD:
    case PK_OP_SILU_MUL:
        arrays[PK_INPUT] = noise(count, operation->precision);
        arrays[PK_OTHER_INPUT] = noise(count, operation->precision);
        arrays[PK_RESULT] = written(count, operation->precision);
        break;
    case PK_OP_GELU:
    case PK_OP_SOFTMAX:
        /* Assumed: from -4 to 4, which covers both curves' bends. */
        arrays[PK_INPUT] = filled(count, operation->precision, 0, 8);
        arrays[PK_RESULT] = written(count, operation->precision);
        break;
    case PK_OP_LAYERNORM_FWD:
    case PK_OP_LAYERNORM_BWD:
    case PK_OP_RMSNORM_FWD:
    case PK_OP_RMSNORM_BWD:
        describe_norm(operation, arrays);
        break;
    case PK_OP_ADAM:
        describe_update(count, arrays);
        arrays[PK_SECOND_MOMENT] = filled(count, PK_FP32, 1, 1); /* a mean of squares is positive */
        break;
    case PK_OP_MOMENTUM:
        describe_update(count, arrays);
        break;
    case PK_OP_REDUCTION:
        arrays[PK_INPUT] = noise(count, PK_FP32);
        arrays[PK_RESULT] = noise(count, PK_FP32);
        break;
    case PK_OP_MLP_STEP:
        describe_mlp_step(operation, arrays);
        break;
    case PK_OP_FACTORISATION:
    case PK_OP_COUNT:
        break;
    }
    return call;
}

size_t pk_array_bytes(const pk_array *array)
{
    static const size_t value_bytes[PK_PRECISION_COUNT] = {
        [PK_FP32] = 4, [PK_TF32] = 4, [PK_FP16] = 2, [PK_BF16] = 2, [PK_FP8] = 1,
    };
    size_t bytes = array->count * value_bytes[array->precision];
    return (bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
}

size_t pk_call_bytes(const pk_call *call)
{
    size_t bytes = 0;
    for (pk_role role = 0; role < PK_ROLE_COUNT; role++) {
        bytes += pk_array_bytes(&call->arrays[role]);
    }
    return bytes;
}

void pk_call_place(pk_call *call, void *block)
{
    char *next = block;
    for (pk_role role = 0; role < PK_ROLE_COUNT; role++) {
        pk_array *array = &call->arrays[role];
        array->values = array->count > 0 ? next : NULL;
        next += pk_array_bytes(array);
    }
}

size_t pk_call_rows(const pk_call *call)
{
    return (size_t)(call->operation.batch * call->operation.m);
}
