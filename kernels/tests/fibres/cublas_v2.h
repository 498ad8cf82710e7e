/* cuBLAS's product as its definition: column-major, and strict about leading dimensions. */
#pragma once

#include <cstddef>

using cublasHandle_t = void *;

enum cublasStatus_t {
    CUBLAS_STATUS_SUCCESS,
    CUBLAS_STATUS_INVALID_VALUE,
};

enum cublasOperation_t {
    CUBLAS_OP_N,
    CUBLAS_OP_T,
};

inline cublasStatus_t cublasCreate(cublasHandle_t * /*handle*/)
{
    return CUBLAS_STATUS_SUCCESS;
}

inline void cublasDestroy(cublasHandle_t /*handle*/)
{
}

inline cublasStatus_t cublasSgemm(cublasHandle_t /*handle*/, cublasOperation_t a_form,
                                  cublasOperation_t b_form, ptrdiff_t m, ptrdiff_t n, ptrdiff_t k,
                                  const float *alpha, const float *a, ptrdiff_t lda, const float *b,
                                  ptrdiff_t ldb, const float *beta, float *c, ptrdiff_t ldc)
{
    if (lda < (a_form == CUBLAS_OP_N ? m : k) || ldb < (b_form == CUBLAS_OP_N ? k : n) || ldc < m) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    for (ptrdiff_t column = 0; column < n; column++) {
        for (ptrdiff_t row = 0; row < m; row++) {
            float sum = 0;
            for (ptrdiff_t inner = 0; inner < k; inner++) {
                sum += (a_form == CUBLAS_OP_N ? a[row + inner * lda] : a[inner + row * lda]) *
                       (b_form == CUBLAS_OP_N ? b[inner + column * ldb] : b[column + inner * ldb]);
            }
            float &result = c[row + column * ldc];
            result = *alpha * sum + (*beta == 0 ? 0 : *beta * result);
        }
    }
    return CUBLAS_STATUS_SUCCESS;
}
