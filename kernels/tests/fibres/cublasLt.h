/* cuBLASLt's product in fp8, as strict as its manual about sizes, layouts and alignment. */
#pragma once

#include "cublas_v2.h"

using cublasLtHandle_t = void *;

enum {
    CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
    CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
    CUBLASLT_MATMUL_DESC_TRANSA,
    CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
};

struct cublasLtMatrixLayoutOpaque_t {
    cudaDataType type;
    ptrdiff_t rows, columns, leading;
    int32_t batch;
    int64_t stride;
};
using cublasLtMatrixLayout_t = cublasLtMatrixLayoutOpaque_t *;

struct cublasLtMatmulDescOpaque_t {
    int32_t a_form;
};

struct cublasLtMatmulPreferenceOpaque_t {
    uint64_t workspace_bytes;
};

struct cublasLtMatmulHeuristicResult_t {
    int algo;
};

namespace fibres
{

template <class Value> cublasStatus_t set_attribute(Value &value, const void *source, size_t bytes)
{
    if (bytes != sizeof value) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    memcpy(&value, source, bytes);
    return CUBLAS_STATUS_SUCCESS;
}

} // namespace fibres

inline cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t layout, cudaDataType type,
                                               uint64_t rows, uint64_t columns, int64_t leading)
{
    *layout = {type, static_cast<ptrdiff_t>(rows), static_cast<ptrdiff_t>(columns), leading, 1, 0};
    return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout, int name,
                                                       const void *value, size_t bytes)
{
    return name == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT
               ? fibres::set_attribute(layout->batch, value, bytes)
               : fibres::set_attribute(layout->stride, value, bytes);
}

inline cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDescOpaque_t *product,
                                             cublasComputeType_t /*sums*/, cudaDataType /*scales*/)
{
    product->a_form = CUBLAS_OP_N;
    return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDescOpaque_t *product,
                                                     int /*name*/, const void *value, size_t bytes)
{
    return fibres::set_attribute(product->a_form, value, bytes);
}

inline cublasStatus_t cublasLtMatmulPreferenceInit(cublasLtMatmulPreferenceOpaque_t *preference)
{
    preference->workspace_bytes = 0;
    return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t
cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreferenceOpaque_t *preference, int /*name*/,
                                     const void *value, size_t bytes)
{
    return fibres::set_attribute(preference->workspace_bytes, value, bytes);
}

inline cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t /*handle*/, const cublasLtMatmulDescOpaque_t *product,
    cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t /*c*/,
    cublasLtMatrixLayout_t d, const cublasLtMatmulPreferenceOpaque_t * /*preference*/,
    int /*wanted*/, cublasLtMatmulHeuristicResult_t * /*results*/, int *found)
{
    const bool is_aligned = a->leading % 16 == 0 && b->leading % 16 == 0 && d->leading % 8 == 0;
    const bool sizes_agree =
        a->rows == b->rows && a->columns == d->rows && b->columns == d->columns;
    *found = product->a_form == CUBLAS_OP_T && is_aligned && sizes_agree ? 1 : 0;
    return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t
cublasLtMatmul(cublasLtHandle_t /*handle*/, const cublasLtMatmulDescOpaque_t * /*product*/,
               const float *alpha, const void *a, cublasLtMatrixLayout_t a_layout, const void *b,
               cublasLtMatrixLayout_t b_layout, const float *beta, const void * /*c*/,
               cublasLtMatrixLayout_t /*c_layout*/, void *d, cublasLtMatrixLayout_t d_layout,
               const int * /*algorithm*/, void * /*workspace*/, size_t /*workspace_bytes*/,
               cudaStream_t stream)
{
    const fibres::Product product = {
        d_layout->batch,
        d_layout->rows,
        d_layout->columns,
        a_layout->rows,
        *alpha,
        *beta,
        {a, a_layout->type, a_layout->leading, a_layout->stride, CUBLAS_OP_T},
        {b, b_layout->type, b_layout->leading, b_layout->stride, CUBLAS_OP_N},
        {d, d_layout->type, d_layout->leading, d_layout->stride, CUBLAS_OP_N},
    };
    return product.enqueue_on(stream);
}
