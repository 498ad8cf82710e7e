/* The lists of kernels are our own reading of what a framework runs for GPT-2's layout. They have
 * no dropout. */
#include "scenario/transformer.h"

#include <math.h>

/* Adam keeps a weight, a gradient and two moments. */
static const double adam_floats = 4;

/* A pass, and how many times each kernel that is added to it runs. */
typedef struct {
    pk_queue *queue;
    const PdTransformerPass *pass;
    double times;
    double tokens;
    pk_precision precision; /* of the activations */
    bool is_backward;
} Builder;

static pk_precision activation_precision(const PdTransformer *model)
{
    if (model->precision == PD_PRECISION_FP32) {
        return PK_FP32;
    }
    return model->precision == PD_PRECISION_TF32 ? PK_TF32 : PK_BF16;
}

static Builder builder_of(pk_queue *queue, const PdTransformerPass *pass, int times)
{
    return (Builder){.queue = queue,
                     .pass = pass,
                     .times = times,
                     .tokens = (double)pass->batch * pass->model->sequence,
                     .precision = activation_precision(pass->model),
                     .is_backward = pass->direction == PD_PASS_BACKWARD};
}

/* The widest share of a width that is cut across the pass's GPUs. */
static double share_of(const Builder *builder, double width)
{
    return ceil(width / builder->pass->ways);
}

static void add_rows(const Builder *builder, pk_operation_kind kind, double rows, double width)
{
    pk_operation operation = {kind, builder->precision, .batch = 1, .m = rows, .n = width};
    pk_queue_add(builder->queue, &operation, builder->times);
}

/* A copy or a scaling reads and writes one array, as a GELU does. */
static void add_copy(const Builder *builder, double rows, double width)
{
    add_rows(builder, PK_OP_GELU, rows, width);
}

/* The backward pass has a product for each operand's gradient. */
static void add_product(const Builder *builder, pk_operation forward)
{
    if (!builder->is_backward) {
        pk_queue_add(builder->queue, &forward, builder->times);
        return;
    }
    pk_operation for_left = forward;
    for_left.n = forward.k;
    for_left.k = forward.n;
    pk_queue_add(builder->queue, &for_left, builder->times);
    pk_operation for_right = forward;
    for_right.m = forward.k;
    for_right.k = forward.m;
    pk_queue_add(builder->queue, &for_right, builder->times);
}

static void add_linear(const Builder *builder, double inputs, double outputs)
{
    bool is_fp8 = builder->pass->model->precision == PD_PRECISION_FP8;
    add_product(builder,
                (pk_operation){PK_OP_GEMM, is_fp8 ? PK_FP8 : builder->precision, .batch = 1,
                               .m = builder->tokens, .n = outputs, .k = inputs});
    /* The product adds the bias. Its gradient reads an array and writes next to nothing. */
    if (builder->is_backward) {
        add_copy(builder, builder->tokens / 2, outputs);
    }
}

static void add_norm(const Builder *builder)
{
    add_rows(builder, builder->is_backward ? PK_OP_LAYERNORM_BWD : PK_OP_LAYERNORM_FWD,
             builder->tokens, builder->pass->model->hidden);
}

/* The gradient of a softmax or a GELU reads two arrays and writes one, as a gated unit does. */
static void add_nonlinearity(const Builder *builder, pk_operation_kind kind, double rows,
                             double width)
{
    add_rows(builder, builder->is_backward ? PK_OP_SILU_MUL : kind, rows, width);
}

static void add_unfused_attention(const Builder *builder, double heads, double width)
{
    double sequence = builder->pass->model->sequence;
    double matrices = builder->pass->batch * heads;
    double rows = matrices * sequence;
    add_product(builder, (pk_operation){PK_OP_BMM, builder->precision, .batch = matrices,
                                        .m = sequence, .n = sequence, .k = width});
    add_copy(builder, rows, sequence); /* the scaling */
    add_copy(builder, rows, sequence); /* the mask, which is small enough to stay in the cache */
    add_nonlinearity(builder, PK_OP_SOFTMAX, rows, sequence);
    add_product(builder, (pk_operation){PK_OP_BMM, builder->precision, .batch = matrices,
                                        .m = sequence, .n = width, .k = sequence});
    /* Queries, keys and values are laid out by head, and the result by token again. */
    for (int array = 0; array < 4; array++) {
        add_copy(builder, rows, width);
    }
}

static void add_attention(const Builder *builder, double heads, double width)
{
    const PdTransformer *model = builder->pass->model;
    pk_operation fused = {builder->is_backward ? PK_OP_ATTENTION_BWD : PK_OP_ATTENTION_FWD,
                          builder->precision,
                          .batch = builder->pass->batch,
                          .m = model->sequence,
                          .n = model->sequence,
                          .k = width,
                          .heads = heads,
                          .kv_heads = heads,
                          .value_dim = width,
                          .causal = model->causal};
    const pk_cost_part *part = &builder->queue->model->parts[pk_operation_kernel(&fused)];
    if (model->attention == PD_ATTENTION_UNFUSED || part->origin == PK_ORIGIN_ABSENT) {
        add_unfused_attention(builder, heads, width);
    } else {
        pk_queue_add(builder->queue, &fused, builder->times);
    }
}

void pd_transformer_queue_layers(pk_queue *queue, const PdTransformerPass *pass, int layers)
{
    const PdTransformer *model = pass->model;
    Builder builder = builder_of(queue, pass, layers);
    double head_width = (double)model->hidden / model->heads;
    double heads = share_of(&builder, model->heads);
    double inner = share_of(&builder, model->feed_forward);

    add_norm(&builder);
    add_linear(&builder, model->hidden, 3 * heads * head_width);
    add_attention(&builder, heads, head_width);
    add_linear(&builder, heads * head_width, model->hidden);
    add_rows(&builder, PK_OP_ADD, builder.tokens, model->hidden);

    add_norm(&builder);
    add_linear(&builder, model->hidden, inner);
    add_nonlinearity(&builder, PK_OP_GELU, builder.tokens, inner);
    add_linear(&builder, inner, model->hidden);
    add_rows(&builder, PK_OP_ADD, builder.tokens, model->hidden);
}

void pd_transformer_queue_ends(pk_queue *queue, const PdTransformerPass *pass)
{
    const PdTransformer *model = pass->model;
    Builder builder = builder_of(queue, pass, 1);
    double words = share_of(&builder, model->vocabulary);
    add_rows(&builder, PK_OP_ADD, builder.tokens, model->hidden); /* words and positions */
    add_norm(&builder);
    add_product(&builder, (pk_operation){PK_OP_GEMM, builder.precision, .batch = 1,
                                         .m = builder.tokens, .n = words, .k = model->hidden});
    builder.precision = PK_FP32;
    add_nonlinearity(&builder, PK_OP_SOFTMAX, builder.tokens, words);
}

void pd_transformer_queue_pass(pk_queue *queue, const PdTransformer *model, int batch,
                               PdPassDirection direction)
{
    PdTransformerPass pass = {model, direction, batch, .ways = 1};
    pd_transformer_queue_layers(queue, &pass, model->layers);
    pd_transformer_queue_ends(queue, &pass);
}

double pd_transformer_parameters(const PdTransformer *model)
{
    double hidden = model->hidden;
    double weights = (4 * hidden + 2.0 * model->feed_forward) * hidden;
    double biases_and_norms = 9 * hidden + model->feed_forward;
    double embeddings = ((double)model->vocabulary + model->sequence) * hidden;
    return model->layers * (weights + biases_and_norms) + embeddings + 2 * hidden;
}

/* Activations as in Korthikanti et al. (MLSys 2023), without dropout, and with the logits in fp32.
 */
double pd_transformer_memory_bytes(const PdTransformer *model, int batch)
{
    double value_bytes = activation_precision(model) == PK_BF16 ? 2 : 4;
    double layer_values = 9.0 * model->hidden + 2.0 * model->feed_forward;
    if (model->attention == PD_ATTENTION_UNFUSED) {
        layer_values += (double)model->heads * model->sequence;
    }
    double token_bytes =
        model->layers * layer_values * value_bytes + (double)model->vocabulary * sizeof(float);
    return adam_floats * pd_transformer_parameters(model) * sizeof(float) +
           (double)batch * model->sequence * token_bytes;
}
