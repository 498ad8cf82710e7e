#include "kernels/operation.h"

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
