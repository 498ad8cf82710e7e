/* One call of a kernel in operation.h, with the arrays that it reads and writes. Calibrations time
 * these calls, and the tests check the same ones. Matrices are row-major.
 *
 *   product    RESULT[m][n] = INPUT[m][k] times the transpose of OTHER_INPUT[n][k], as a linear
 *              layer holds its weights; `batch` of each
 *   add        RESULT = INPUT + OTHER_INPUT
 *   gelu       RESULT = gelu(INPUT), in its tanh form
 *   silu_mul   RESULT = silu(INPUT) OTHER_INPUT
 *   softmax    RESULT = softmax(INPUT)
 *   norms      RESULT = (INPUT - mean) / deviation WEIGHTS + BIASES, where RMSNorm has a mean of 0
 *              and no BIASES. STATISTICS gets each row's mean and 1 / deviation.
 *   attention  RESULT = softmax(INPUT KEYS' / sqrt(k)) VALUES, each [batch][head][position][width].
 *              STATISTICS gets the logarithm of each softmax's denominator. If causal, the last
 *              query sees every key, and m is at most n.
 *   backward   From RESULT_GRADIENT and all that the forward call left, the other gradients. A
 *              LayerNorm's WEIGHT_GRADIENT ends with that of its BIASES.
 *   adam       Updates WEIGHTS and both moments from WEIGHT_GRADIENT, by pk_adam
 *   momentum   The same with FIRST_MOMENT alone
 *   reduction  RESULT += INPUT
 *   mlp_step   The passes over INPUT and LABELS, and then momentum */
#pragma once

#include "kernels/operation.h"

typedef enum {
    PK_INPUT,
    PK_OTHER_INPUT,
    PK_KEYS,
    PK_VALUES,
    PK_LABELS,
    PK_WEIGHTS,
    PK_BIASES,
    PK_RESULT,
    PK_STATISTICS,
    PK_RESULT_GRADIENT,
    PK_INPUT_GRADIENT,
    PK_KEY_GRADIENT,
    PK_VALUE_GRADIENT,
    PK_WEIGHT_GRADIENT,
    PK_FIRST_MOMENT,
    PK_SECOND_MOMENT,
    PK_SCRATCH,
    PK_ROLE_COUNT
} pk_role;

typedef struct {
    void *values; /* on the device */
    size_t count; /* 0 if the kernel has no such array */
    pk_precision precision;
    /* If set, it starts with random values, uniform over a range `spread` wide around `mean`. In
     * fp8 they are any below 2 in size. */
    bool is_filled;
    float mean;
    float spread;
} pk_array;

typedef struct {
    pk_operation operation;
    pk_array arrays[PK_ROLE_COUNT];
} pk_call;

typedef struct {
    float step;
    float first_decay;
    float second_decay;
    float epsilon;
    float weight_decay;
    /* 1 / (1 - decay^t) at step t, which undoes the moments' start from 0. */
    float first_correction;
    float second_correction;
} pk_adam_rule;

/* AdamW with PyTorch's published defaults, at its hundredth step. */
extern const pk_adam_rule pk_adam;

/* Added to a norm's variance. Published: PyTorch's default. */
#define PK_NORM_EPSILON 1e-5F

/* Lists the operation's arrays, which have no place yet. A factorisation has none. */
pk_call pk_call_describe(const pk_operation *operation);

/* Both are padded, so that every array starts on a 256-byte boundary. */
size_t pk_array_bytes(const pk_array *array);
size_t pk_call_bytes(const pk_call *call);

/* Lays the arrays out in a block of device memory of at least pk_call_bytes. */
void pk_call_place(pk_call *call, void *block);

/* `batch` times m: the rows of a pass. */
size_t pk_call_rows(const pk_call *call);
