/* The dense back end on a GPU: cuBLAS for the products, and our kernels for the rest. */
#include <new>

#include "cuda/dense_kernels.cuh"

namespace pk
{
namespace
{

bool set_up(State &state, pk_error *error)
{
    const char *action = "opening the GPU";
    int major = 0;
    int minor = 0;
    if (!succeeded(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0), action,
                   error) ||
        !succeeded(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0), action,
                   error)) {
        return false;
    }
    state.capability = 10 * major + minor;
    /* Setting the stream resets the workspace, so it comes first. */
    return succeeded(cudaStreamCreate(&state.stream), action, error) &&
           succeeded(cudaMalloc(&state.workspace, workspace_bytes), action, error) &&
           blas_succeeded(cublasCreate(&state.blas), error) &&
           blas_succeeded(cublasSetStream(state.blas, state.stream), error) &&
           blas_succeeded(cublasSetWorkspace(state.blas, state.workspace, workspace_bytes), error);
}

void forget_recording(State &state)
{
    if (state.recording) {
        cudaGraphExecDestroy(state.recording);
        state.recording = nullptr;
    }
}

void close(pk_dense *dense)
{
    State &state = state_of(dense);
    forget_recording(state);
    if (state.blas) {
        cublasDestroy(state.blas);
    }
    if (state.stream) {
        cudaStreamDestroy(state.stream);
    }
    cudaFree(state.workspace);
    delete &state;
}

bool open(pk_dense *dense, pk_error *error)
{
    dense->state = new (std::nothrow) State;
    if (!dense->state) {
        return PK_FAIL(error, PK_ERROR_MEMORY, "out of memory");
    }
    if (!set_up(state_of(dense), error)) {
        close(dense);
        return false;
    }
    return true;
}

void start_clock(pk_dense *dense)
{
    State &state = state_of(dense);
    dense->failed = dense->failed || !state.stopwatch.start(&dense->failure, state.stream);
}

bool stop_clock(pk_dense *dense, double *elapsed_s, pk_error *error)
{
    if (dense->failed) {
        *error = dense->failure;
        return false;
    }
    State &state = state_of(dense);
    return state.stopwatch.stop(elapsed_s, error, state.stream);
}

size_t fours(size_t count)
{
    return (count + 3) / 4;
}

/* cuBLAS is column-major, so it is asked for the transpose: right' left'. A new handle is as we
 * need it: no TF32, and scalars on the host. */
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

bool is_product(pk_operation_kind kind)
{
    return kind == PK_OP_GEMM || kind == PK_OP_BMM;
}

bool is_attention(pk_operation_kind kind)
{
    return kind == PK_OP_ATTENTION_FWD || kind == PK_OP_ATTENTION_BWD;
}

bool supports(const pk_dense *dense, const pk_operation *operation, pk_error *error)
{
    /* Published: the first compute capability with tensor cores for each precision. */
    const int least_capability[PK_PRECISION_COUNT] = {0, 80, 70, 80, 89};
    if (state_of(dense).capability < least_capability[operation->precision]) {
        return PK_FAIL(error, PK_ERROR_DEVICE, "this GPU has no %s",
                       pk_precision_name(operation->precision));
    }
    if (is_product(operation->kind)) {
        return supports_product(*operation, error);
    }
    if (is_attention(operation->kind)) {
        return supports_attention(dense, *operation, error);
    }
    if (operation->kind <= PK_OP_ADAM) {
        return supports_pass(*operation, error);
    }
    return operation->precision == PK_FP32 ||
           PK_FAIL(error, PK_ERROR_DEVICE, "this kernel takes only fp32");
}

void call(pk_dense *dense, const pk_call *call)
{
    if (is_product(call->operation.kind)) {
        call_product(dense, *call);
    } else if (is_attention(call->operation.kind)) {
        call_attention(dense, *call);
    } else {
        call_pass(dense, *call);
    }
}

/* A failure here is no failure of the kernels, which can still be launched one by one. */
bool record(pk_dense *dense, const pk_call *call, uint32_t calls)
{
    State &state = state_of(dense);
    forget_recording(state);
    const char *action = "recording kernels";
    pk_error ignored;
    if (dense->failed ||
        !succeeded(cudaStreamBeginCapture(state.stream, cudaStreamCaptureModeRelaxed), action,
                   &ignored)) {
        return false;
    }
    for (uint32_t done = 0; done < calls; done++) {
        pk_dense_call(dense, call);
    }
    cudaGraph_t graph = nullptr;
    /* Every toolkit from CUDA 11 has this form of cudaGraphInstantiate. */
    const bool is_recorded =
        succeeded(cudaStreamEndCapture(state.stream, &graph), action, &ignored) && !dense->failed &&
        succeeded(cudaGraphInstantiate(&state.recording, graph, nullptr, nullptr, 0), action,
                  &ignored);
    if (graph) {
        cudaGraphDestroy(graph);
    }
    dense->failed = false;
    return is_recorded;
}

void replay(pk_dense *dense)
{
    const State &state = state_of(dense);
    dense->failed = dense->failed || !succeeded(cudaGraphLaunch(state.recording, state.stream),
                                                "replaying kernels", &dense->failure);
}

} // namespace
} // namespace pk

const pk_dense_backend *pk_dense_gpu(pk_error * /*error*/)
{
    using namespace pk;
    static const pk_dense_backend backend = {
        &pk_cuda_runtime, pk::open,      pk::close,  start_clock, stop_clock, multiply,
        activate,         cross_entropy, deactivate, update,      sum,        supports,
        fill_array,       call,          record,     replay,
    };
    return &backend;
}
