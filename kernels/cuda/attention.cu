/* Launches fused attention, in the precisions and widths that its kernels are built for. */
#include "cuda/attention_backward.cuh"
#include "cuda/attention_forward.cuh"

namespace pk
{
namespace
{

Attention attention_of(const pk_call &call)
{
    const pk_operation &operation = call.operation;
    Attention job = {};
    job.queries = static_cast<unsigned>(operation.m);
    job.keys = static_cast<unsigned>(operation.n);
    job.group = static_cast<unsigned>(operation.heads / operation.kv_heads);
    job.causal = operation.causal;
    job.scale = static_cast<float>(1 / std::sqrt(operation.k));
    job.query_rows = array_of<uint16_t>(call, PK_INPUT);
    job.key_rows = array_of<uint16_t>(call, PK_KEYS);
    job.value_rows = array_of<uint16_t>(call, PK_VALUES);
    job.result = array_of<uint16_t>(call, PK_RESULT);
    job.log_totals = array_of<float>(call, PK_STATISTICS);
    job.result_gradient = array_of<uint16_t>(call, PK_RESULT_GRADIENT);
    job.query_gradient = array_of<uint16_t>(call, PK_INPUT_GRADIENT);
    job.key_gradient = array_of<uint16_t>(call, PK_KEY_GRADIENT);
    job.value_gradient = array_of<uint16_t>(call, PK_VALUE_GRADIENT);
    job.mean_slopes = array_of<float>(call, PK_SCRATCH);
    return job;
}

template <pk_precision Precision, unsigned Width>
void run_attention(pk_dense *dense, const pk_call &call)
{
    const Attention job = attention_of(call);
    const auto heads = static_cast<size_t>(call.operation.batch * call.operation.heads);
    if (call.operation.kind == PK_OP_ATTENTION_FWD) {
        const Launch shape = {heads * tiles_for(job.queries, forward_queries), attention_threads,
                              forward_shared_bytes<Width>};
        run_blocks(dense, attend<Precision, Width>, shape, job);
        return;
    }
    Launch shape = {heads * tiles_for(job.queries, tile_rows), attention_threads,
                    backward_shared_bytes<Width>};
    run_blocks(dense, find_query_gradient<Precision, Width>, shape, job);
    shape.blocks = heads / job.group * tiles_for(job.keys, tile_rows);
    run_blocks(dense, find_key_gradients<Precision, Width>, shape, job);
}

template <pk_precision Precision> void run_at_width(pk_dense *dense, const pk_call &call)
{
    if (call.operation.k == 64) {
        run_attention<Precision, 64>(dense, call);
    } else {
        run_attention<Precision, 128>(dense, call);
    }
}

} // namespace

bool supports_attention(const pk_dense *dense, const pk_operation &attention, pk_error *error)
{
    if (state_of(dense).capability < 80) {
        return PK_FAIL(error, PK_ERROR_DEVICE, "fused attention needs Ampere or a later GPU");
    }
    if (attention.precision != PK_FP16 && attention.precision != PK_BF16) {
        return PK_FAIL(error, PK_ERROR_DEVICE, "fused attention takes only fp16 and bf16");
    }
    const bool has_width = attention.k == 64 || attention.k == 128;
    return (has_width && attention.value_dim == attention.k) ||
           PK_FAIL(error, PK_ERROR_DEVICE, "keys and values must both be 64 or 128 wide");
}

void call_attention(pk_dense *dense, const pk_call &call)
{
    if (call.operation.precision == PK_FP16) {
        run_at_width<PK_FP16>(dense, call);
    } else {
        run_at_width<PK_BF16>(dense, call);
    }
}

} // namespace pk
