/* cuBLAS's products as their definition: column-major, and strict about leading dimensions. */
#pragma once

#include "cuda_runtime.h"
#include "numbers.h"

enum cublasStatus_t {
    CUBLAS_STATUS_SUCCESS,
    CUBLAS_STATUS_INVALID_VALUE,
};

enum cublasOperation_t {
    CUBLAS_OP_N,
    CUBLAS_OP_T,
};

enum cudaDataType {
    CUDA_R_32F,
    CUDA_R_16F,
    CUDA_R_16BF,
    CUDA_R_8F_E4M3,
};

enum cublasComputeType_t {
    CUBLAS_COMPUTE_32F,
    CUBLAS_COMPUTE_32F_FAST_TF32,
};

enum {
    CUBLAS_GEMM_DEFAULT
};

namespace fibres
{

struct Blas {
    cudaStream_t stream = nullptr;
};

/* A batch of matrices. */
struct Operand {
    const void *values;
    cudaDataType type;
    ptrdiff_t leading;
    ptrdiff_t stride;
    cublasOperation_t form;

    ptrdiff_t index(ptrdiff_t matrix, ptrdiff_t row, ptrdiff_t column) const
    {
        return matrix * stride +
               (form == CUBLAS_OP_N ? row + column * leading : column + row * leading);
    }

    float get(ptrdiff_t place) const
    {
        if (type == CUDA_R_32F) {
            return static_cast<const float *>(values)[place];
        }
        if (type == CUDA_R_8F_E4M3) {
            return fp8.decode(static_cast<const uint8_t *>(values)[place]);
        }
        return (type == CUDA_R_16F ? fp16 : bf16)
            .decode(static_cast<const uint16_t *>(values)[place]);
    }

    void set(ptrdiff_t place, float value) const
    {
        void *target = const_cast<void *>(values);
        if (type == CUDA_R_32F) {
            static_cast<float *>(target)[place] = value;
        } else {
            const unsigned bits = (type == CUDA_R_16F ? fp16 : bf16).encode(value);
            static_cast<uint16_t *>(target)[place] = static_cast<uint16_t>(bits);
        }
    }
};

/* c[m][n] = alpha a[m][k] b[k][n] + beta c */
struct Product {
    ptrdiff_t batch, m, n, k;
    float alpha, beta;
    Operand a, b, c;

    void find_entry(ptrdiff_t matrix, ptrdiff_t row, ptrdiff_t column) const
    {
        float sum = 0;
        for (ptrdiff_t inner = 0; inner < k; inner++) {
            sum += a.get(a.index(matrix, row, inner)) * b.get(b.index(matrix, inner, column));
        }
        const ptrdiff_t place = c.index(matrix, row, column);
        c.set(place, alpha * sum + (beta == 0 ? 0 : beta * c.get(place)));
    }

    cublasStatus_t enqueue_on(cudaStream_t stream) const
    {
        if (a.leading < (a.form == CUBLAS_OP_N ? m : k) ||
            b.leading < (b.form == CUBLAS_OP_N ? k : n) || c.leading < m) {
            return CUBLAS_STATUS_INVALID_VALUE;
        }
        enqueue(stream, [*this] {
            for (ptrdiff_t entry = 0; entry < batch * m * n; entry++) {
                find_entry(entry / (m * n), entry % m, entry / m % n);
            }
            return cudaSuccess;
        });
        return CUBLAS_STATUS_SUCCESS;
    }
};

} // namespace fibres

using cublasHandle_t = fibres::Blas *;

inline cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    *handle = new fibres::Blas;
    return CUBLAS_STATUS_SUCCESS;
}

inline void cublasDestroy(cublasHandle_t handle)
{
    delete handle;
}

inline cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream)
{
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t cublasSetWorkspace(cublasHandle_t /*handle*/, void * /*workspace*/,
                                         size_t /*bytes*/)
{
    return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t
cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t a_form,
                           cublasOperation_t b_form, int m, int n, int k, const float *alpha,
                           const void *a, cudaDataType a_type, int lda, int64_t a_stride,
                           const void *b, cudaDataType b_type, int ldb, int64_t b_stride,
                           const float *beta, void *c, cudaDataType c_type, int ldc,
                           int64_t c_stride, int batch, cublasComputeType_t sums, int /*algorithm*/)
{
    if (a_type == CUDA_R_8F_E4M3 ||
        (sums == CUBLAS_COMPUTE_32F_FAST_TF32 && a_type != CUDA_R_32F)) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    const fibres::Operand left = {a, a_type, lda, a_stride, a_form};
    const fibres::Operand right = {b, b_type, ldb, b_stride, b_form};
    const fibres::Operand result = {c, c_type, ldc, c_stride, CUBLAS_OP_N};
    const fibres::Product product = {batch, m, n, k, *alpha, *beta, left, right, result};
    return product.enqueue_on(handle->stream);
}

inline cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_form,
                                   cublasOperation_t b_form, int m, int n, int k,
                                   const float *alpha, const void *a, cudaDataType a_type, int lda,
                                   const void *b, cudaDataType b_type, int ldb, const float *beta,
                                   void *c, cudaDataType c_type, int ldc, cublasComputeType_t sums,
                                   int algorithm)
{
    return cublasGemmStridedBatchedEx(handle, a_form, b_form, m, n, k, alpha, a, a_type, lda, 0, b,
                                      b_type, ldb, 0, beta, c, c_type, ldc, 0, 1, sums, algorithm);
}

inline cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t a_form,
                                  cublasOperation_t b_form, int m, int n, int k, const float *alpha,
                                  const float *a, int lda, const float *b, int ldb,
                                  const float *beta, float *c, int ldc)
{
    return cublasGemmEx(handle, a_form, b_form, m, n, k, alpha, a, CUDA_R_32F, lda, b, CUDA_R_32F,
                        ldb, beta, c, CUDA_R_32F, ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
