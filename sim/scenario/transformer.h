/* A transformer, as the kernels that train it and the memory that they need. */
#pragma once

#include <kernels/cost.h>

typedef enum {
    PD_PRECISION_MIXED,
    PD_PRECISION_FP32,
    PD_PRECISION_TF32,
    PD_PRECISION_FP8 /* mixed, but for the products of a layer's weights */
} PdPrecision;

typedef enum {
    PD_ATTENTION_FUSED,
    PD_ATTENTION_UNFUSED /* every score goes to memory, and stays for the backward pass */
} PdAttention;

/* GPT-2's layout, trained with Adam. A sample is one sequence. */
typedef struct {
    int layers, hidden, heads, feed_forward, sequence, vocabulary;
    bool causal;
    PdPrecision precision;
    PdAttention attention;
} PdTransformer;

typedef enum {
    PD_PASS_FORWARD,
    PD_PASS_BACKWARD
} PdPassDirection;

/* What one GPU does of a pass over `batch` sequences. */
typedef struct {
    const PdTransformer *model;
    PdPassDirection direction;
    int batch;
    int ways; /* the GPUs that each weight and the heads are cut across, as in Megatron-LM */
} PdTransformerPass;

/* Each adds a pass's kernels: those of some layers, or those of the embeddings and the loss. */
void pd_transformer_queue_layers(pk_queue *queue, const PdTransformerPass *pass, int layers);
void pd_transformer_queue_ends(pk_queue *queue, const PdTransformerPass *pass);

/* Both of those, for the whole model on one GPU. */
void pd_transformer_queue_pass(pk_queue *queue, const PdTransformer *model, int batch,
                               PdPassDirection direction);

double pd_transformer_parameters(const PdTransformer *model);

/* What training on such a batch keeps on the GPU. */
double pd_transformer_memory_bytes(const PdTransformer *model, int batch);
