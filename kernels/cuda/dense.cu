/* The dense back end on a GPU: cuBLAS for the products, in full fp32, and our kernels between. */
#include <cublas_v2.h>
#include <new>

#include "cuda/dense_kernels.cuh"

namespace pk
{
namespace
{

struct State {
    cublasHandle_t blas = nullptr;
    Stopwatch stopwatch;
};

State &state_of(pk_dense *dense)
{
    return *static_cast<State *>(dense->state);
}

bool blas_succeeded(cublasStatus_t status, pk_error *error)
{
    /* Early toolkits of CUDA 11 have no cublasGetStatusString. */
    return status == CUBLAS_STATUS_SUCCESS ||
           PK_FAIL(error, PK_ERROR_DEVICE, "cuBLAS failed with cublasStatus_t %d",
                   static_cast<int>(status));
}

bool open(pk_dense *dense, pk_error *error)
{
    auto *state = new (std::nothrow) State;
    if (!state) {
        return PK_FAIL(error, PK_ERROR_MEMORY, "out of memory");
    }
    if (!blas_succeeded(cublasCreate(&state->blas), error)) {
        delete state;
        return false;
    }
    dense->state = state;
    return true;
}

void close(pk_dense *dense)
{
    cublasDestroy(state_of(dense).blas);
    delete &state_of(dense);
}

void start_clock(pk_dense *dense)
{
    dense->failed = dense->failed || !state_of(dense).stopwatch.start(&dense->failure);
}

bool stop_clock(pk_dense *dense, double *elapsed_s, pk_error *error)
{
    if (dense->failed) {
        *error = dense->failure;
        return false;
    }
    return state_of(dense).stopwatch.stop(elapsed_s, error);
}

template <class Job> void run(pk_dense *dense, void (*kernel)(Job), size_t threads, const Job &job)
{
    if (!dense->failed && threads > 0) {
        dense->failed = !launch(kernel, blocks_for(threads), job, &dense->failure);
    }
}

size_t fours(size_t count)
{
    return (count + 3) / 4;
}

/* cuBLAS is column-major, so it is asked for the transpose: right' left'. A new handle is as we
 * need it: no TF32, scalars on the host, and the default stream, which our kernels and events use.
 */
void multiply(pk_dense *dense, const pk_product *product)
{
    const float one = 1;
    const float zero = 0;
    const int rows = static_cast<int>(product->rows);
    const int columns = static_cast<int>(product->columns);
    const int depth = static_cast<int>(product->depth);
    cublasStatus_t status = cublasSgemm(
        state_of(dense).blas, product->right_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
        product->left_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, columns, rows, depth, &one,
        product->right, product->right_transposed ? depth : columns, product->left,
        product->left_transposed ? rows : depth, &zero, product->result, columns);
    dense->failed = dense->failed || !blas_succeeded(status, &dense->failure);
}

void activate(pk_dense *dense, pk_matrix outputs, const float *biases, bool relu)
{
    run(dense, activate_rows, fours(size_t{outputs.rows} * outputs.columns),
        Activation{outputs, biases, relu});
}

void cross_entropy(pk_dense *dense, pk_matrix logits, const uint32_t *labels, float *losses)
{
    run(dense, cross_entropy_rows, size_t{logits.rows} * warp_lanes,
        CrossEntropy{logits, labels, losses});
}

void deactivate(pk_dense *dense, pk_matrix deltas, const float *outputs, float *sums)
{
    run(dense, deactivate_strips, size_t{deltas.columns} * strip_rows,
        Deactivation{deltas, outputs, sums});
}

void update(pk_dense *dense, const pk_momentum_rule *rule, const float *gradient, float *velocity,
            float *parameters, size_t count)
{
    run(dense, update_with_momentum, fours(count),
        Update{*rule, gradient, velocity, parameters, count});
}

void sum(pk_dense *dense, float *total, const float *addend, size_t count)
{
    run(dense, sum_into, fours(count), Sum{total, addend, count});
}

} // namespace
} // namespace pk

const pk_dense_backend *pk_dense_gpu(pk_error * /*error*/)
{
    using namespace pk;
    static const pk_dense_backend backend = {
        &pk_cuda_runtime, pk::open,      pk::close,  start_clock, stop_clock, multiply,
        activate,         cross_entropy, deactivate, update,      sum,
    };
    return &backend;
}
