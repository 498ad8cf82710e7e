/* The names that tables and profiles use. */
#include "kernels/cost.h"

const char *pk_precision_name(pk_precision precision)
{
    static const char *const names[PK_PRECISION_COUNT] = {
        [PK_FP32] = "fp32", [PK_TF32] = "tf32", [PK_FP16] = "fp16",
        [PK_BF16] = "bf16", [PK_FP8] = "fp8",
    };
    return names[precision];
}

const char *pk_operation_name(pk_operation_kind kind)
{
    static const char *const names[PK_OP_COUNT] = {
        [PK_OP_GEMM] = "gemm",
        [PK_OP_BMM] = "bmm",
        [PK_OP_ATTENTION_FWD] = "attention_fwd",
        [PK_OP_ATTENTION_BWD] = "attention_bwd",
        [PK_OP_ADD] = "add",
        [PK_OP_GELU] = "gelu",
        [PK_OP_SILU_MUL] = "silu_mul",
        [PK_OP_SOFTMAX] = "softmax",
        [PK_OP_LAYERNORM_FWD] = "layernorm_fwd",
        [PK_OP_LAYERNORM_BWD] = "layernorm_bwd",
        [PK_OP_RMSNORM_FWD] = "rmsnorm_fwd",
        [PK_OP_RMSNORM_BWD] = "rmsnorm_bwd",
        [PK_OP_ADAM] = "adam",
        [PK_OP_MOMENTUM] = "momentum",
        [PK_OP_REDUCTION] = "reduction",
        [PK_OP_MLP_STEP] = "mlp_step",
        [PK_OP_FACTORISATION] = "factorisation",
    };
    return names[kind];
}

const char *pk_kernel_name(pk_kernel kernel)
{
    static const char *const names[PK_KERNEL_COUNT] = {
        [PK_KERNEL_PRODUCT_FP32] = "product_fp32",
        [PK_KERNEL_PRODUCT_TF32] = "product_tf32",
        [PK_KERNEL_PRODUCT_FP16] = "product_fp16",
        [PK_KERNEL_PRODUCT_FP8] = "product_fp8",
        [PK_KERNEL_ATTENTION_FORWARD] = "attention_forward",
        [PK_KERNEL_ATTENTION_BACKWARD] = "attention_backward",
        [PK_KERNEL_ATTENTION_FORWARD_FP32] = "attention_forward_fp32",
        [PK_KERNEL_ATTENTION_BACKWARD_FP32] = "attention_backward_fp32",
        [PK_KERNEL_ADD] = "add",
        [PK_KERNEL_ACTIVATION] = "activation",
        [PK_KERNEL_SOFTMAX] = "softmax",
        [PK_KERNEL_NORM_FORWARD] = "norm_forward",
        [PK_KERNEL_NORM_BACKWARD] = "norm_backward",
        [PK_KERNEL_ADAM] = "adam",
        [PK_KERNEL_UPDATE] = "update",
        [PK_KERNEL_REDUCTION] = "reduction",
        [PK_KERNEL_MLP] = "mlp",
        [PK_KERNEL_FACTORISATION] = "factorisation",
    };
    return names[kernel];
}

const char *pk_origin_name(pk_origin origin)
{
    static const char *const names[] = {
        [PK_ORIGIN_ABSENT] = "absent", [PK_ORIGIN_ASSUMED] = "assumed",
        [PK_ORIGIN_GIVEN] = "given",   [PK_ORIGIN_DERIVED] = "derived",
        [PK_ORIGIN_SCALED] = "scaled", [PK_ORIGIN_MEASURED] = "measured",
    };
    return names[origin];
}
