/* Products in every precision, through cuBLAS, with sums in fp32. cuBLAS is column-major, so it is
 * asked for the result's transpose: the weights, transposed, times the input. That is the one
 * layout in which Ada and Hopper multiply fp8. */
#include <cublasLt.h>

#include "cuda/dense.cuh"

/* Published: fp8 came with CUDA 11.8. */
#define PK_HAS_FP8 (CUDART_VERSION >= 11080)

namespace pk
{
namespace
{

/* In cuBLAS's terms: c[m][n] = a[k][m]' b[k][n], `batch` times. */
struct Product {
    int batch, m, n, k;
    const void *a;
    const void *b;
    void *c;
};

cublasStatus_t multiply_wide(const State &state, const Product &job, pk_precision precision)
{
    const float one = 1;
    const float zero = 0;
    cudaDataType type = CUDA_R_32F;
    if (precision == PK_FP16) {
        type = CUDA_R_16F;
    } else if (precision == PK_BF16) {
        type = CUDA_R_16BF;
    }
    const cublasComputeType_t sums =
        precision == PK_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    if (job.batch == 1) {
        return cublasGemmEx(state.blas, CUBLAS_OP_T, CUBLAS_OP_N, job.m, job.n, job.k, &one, job.a,
                            type, job.k, job.b, type, job.k, &zero, job.c, type, job.m, sums,
                            CUBLAS_GEMM_DEFAULT);
    }
    return cublasGemmStridedBatchedEx(state.blas, CUBLAS_OP_T, CUBLAS_OP_N, job.m, job.n, job.k,
                                      &one, job.a, type, job.k, int64_t{job.k} * job.m, job.b, type,
                                      job.k, int64_t{job.k} * job.n, &zero, job.c, type, job.m,
                                      int64_t{job.m} * job.n, job.batch, sums, CUBLAS_GEMM_DEFAULT);
}

#if PK_HAS_FP8
bool lay_out(cublasLtMatrixLayout_t layout, cudaDataType type, int rows, int columns, int32_t batch,
             pk_error *error)
{
    const int64_t stride = int64_t{rows} * columns;
    return blas_succeeded(cublasLtMatrixLayoutInit(layout, type, static_cast<uint64_t>(rows),
                                                   static_cast<uint64_t>(columns), rows),
                          error) &&
           blas_succeeded(cublasLtMatrixLayoutSetAttribute(
                              layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, sizeof batch),
                          error) &&
           blas_succeeded(
               cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                                &stride, sizeof stride),
               error);
}

/* Only cuBLASLt takes fp8. Its descriptors lie on the stack, so none needs destroying. */
bool multiply_fp8(const State &state, const Product &job, pk_error *error)
{
    /* Published: a cuBLAS handle holds a cuBLASLt one, and may be cast to it. */
    const auto handle = reinterpret_cast<cublasLtHandle_t>(state.blas);
    const int32_t transposed = CUBLAS_OP_T;
    const uint64_t room = workspace_bytes;
    cublasLtMatmulDescOpaque_t product{};
    cublasLtMatmulPreferenceOpaque_t preference{};
    cublasLtMatrixLayoutOpaque_t a{};
    cublasLtMatrixLayoutOpaque_t b{};
    cublasLtMatrixLayoutOpaque_t c{};
    const bool is_described =
        lay_out(&a, CUDA_R_8F_E4M3, job.k, job.m, job.batch, error) &&
        lay_out(&b, CUDA_R_8F_E4M3, job.k, job.n, job.batch, error) &&
        lay_out(&c, CUDA_R_16BF, job.m, job.n, job.batch, error) &&
        blas_succeeded(cublasLtMatmulDescInit(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F), error) &&
        blas_succeeded(cublasLtMatmulDescSetAttribute(&product, CUBLASLT_MATMUL_DESC_TRANSA,
                                                      &transposed, sizeof transposed),
                       error) &&
        blas_succeeded(cublasLtMatmulPreferenceInit(&preference), error) &&
        blas_succeeded(
            cublasLtMatmulPreferenceSetAttribute(
                &preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &room, sizeof room),
            error);
    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    if (!is_described ||
        !blas_succeeded(cublasLtMatmulAlgoGetHeuristic(handle, &product, &a, &b, &c, &c,
                                                       &preference, 1, &best, &found),
                        error)) {
        return false;
    }
    if (found == 0) {
        return PK_FAIL(error, PK_ERROR_DEVICE, "cuBLASLt has no kernel for this product");
    }
    const float one = 1;
    const float zero = 0;
    return blas_succeeded(cublasLtMatmul(handle, &product, &one, job.a, &a, job.b, &b, &zero, job.c,
                                         &c, job.c, &c, &best.algo, state.workspace,
                                         workspace_bytes, state.stream),
                          error);
}
#endif

} // namespace

bool supports_product(const pk_operation &product, pk_error *error)
{
    if (product.precision != PK_FP8) {
        return true;
    }
    if (!PK_HAS_FP8) {
        return PK_FAIL(error, PK_ERROR_DEVICE, "fp8 needs CUDA 11.8");
    }
    /* Published: every row must start on a 16-byte boundary. */
    const bool is_aligned =
        static_cast<size_t>(product.n) % 16 == 0 && static_cast<size_t>(product.k) % 16 == 0;
    return is_aligned || PK_FAIL(error, PK_ERROR_DEVICE, "in fp8, n and k must be multiples of 16");
}

void call_product(pk_dense *dense, const pk_call &call)
{
    if (dense->failed) {
        return;
    }
    const pk_operation &product = call.operation;
    const Product job = {
        static_cast<int>(product.batch),    static_cast<int>(product.n),
        static_cast<int>(product.m),        static_cast<int>(product.k),
        call.arrays[PK_OTHER_INPUT].values, call.arrays[PK_INPUT].values,
        call.arrays[PK_RESULT].values,
    };
#if PK_HAS_FP8
    if (product.precision == PK_FP8) {
        dense->failed = !multiply_fp8(state_of(dense), job, &dense->failure);
        return;
    }
#endif
    dense->failed =
        !blas_succeeded(multiply_wide(state_of(dense), job, product.precision), &dense->failure);
}

} // namespace pk
